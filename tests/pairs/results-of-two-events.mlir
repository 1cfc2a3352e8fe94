// VERDICT: wrong-result
// TARGET: return %first => return %second
func.func private @read() -> i32
func.func @f() -> i32 {
  %first = call @read() : () -> i32
  %second = call @read() : () -> i32
  return %first : i32
}
