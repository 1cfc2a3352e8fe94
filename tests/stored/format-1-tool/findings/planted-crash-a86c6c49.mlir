// RUN: faulty-opt %s --planted
// VERDICT: crash
// DETAIL: the tool died with signal 11
// PASS: planted
// CAUSE: signal 11
// NEEDS: affine.min
// FUNCTION: case_3
// INPUT: ()
// FOUND-BY: loopcheck 0.1.0, seed 1, case 3
// FORMAT: 1

module {
  func.func @case_3() {
    %0 = affine.min affine_map<() -> (0)>()
    return
  }
  func.func @main() {
    func.call @case_3() : () -> ()
    return
  }
}
