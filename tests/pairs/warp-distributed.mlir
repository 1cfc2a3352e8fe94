// VERDICT: agrees
// TARGET: %sum = arith.addi %whole, %back => %part = vector.load %buffer[%start] : memref<64xi32>, vector<2xi32> %sum = arith.addi %part, %own
func.func @f(%lane: index, %own: vector<2xi32>, %buffer: memref<64xi32>) -> vector<2xi32> {
  %c0 = arith.constant 0 : index
  %start = arith.addi %lane, %lane : index
  %whole, %back = gpu.warp_execute_on_lane_0(%lane)[32] args(%own : vector<2xi32>) -> (vector<2xi32>, vector<2xi32>) {
  ^bb0(%all: vector<64xi32>):
    %loaded = vector.load %buffer[%c0] : memref<64xi32>, vector<64xi32>
    gpu.yield %loaded, %all : vector<64xi32>, vector<64xi32>
  }
  %sum = arith.addi %whole, %back : vector<2xi32>
  return %sum : vector<2xi32>
}
