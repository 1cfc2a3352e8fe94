// VERDICT: wrong-result
// TARGET: arith.addi %x, %x => arith.muli %x, %x
func.func @f(%a: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c11 = arith.constant 11 : index
  %rows = tensor.dim %a, %c0 : tensor<?x?xi32>
  %columns = tensor.dim %a, %c1 : tensor<?x?xi32>
  %all = scf.for %i = %c0 to %rows step %c7 iter_args(%outer = %a) -> tensor<?x?xi32> {
    %row = scf.for %j = %c0 to %columns step %c11 iter_args(%inner = %outer) -> tensor<?x?xi32> {
      %x = tensor.extract_slice %a[%j, %i] [11, 7] [1, 1] : tensor<?x?xi32> to tensor<11x7xi32>
      %y = arith.addi %x, %x : tensor<11x7xi32>
      %unused = tensor.extract_slice %a[%i, %j] [7, 11] [1, 1] : tensor<?x?xi32> to tensor<7x11xi32>
      %next = tensor.insert_slice %y into %inner[%j, %i] [11, 7] [1, 1] : tensor<11x7xi32> into tensor<?x?xi32>
      scf.yield %next : tensor<?x?xi32>
    }
    scf.yield %row : tensor<?x?xi32>
  }
  return %all : tensor<?x?xi32>
}
