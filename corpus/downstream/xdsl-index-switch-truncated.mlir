// RUN: xdsl-opt %s -p convert-scf-to-cf
// VERDICT: wrong-result
// The selector is cut to 32 bits, so 2^32 + 7 takes the case for 7.

func.func @is_seven(%n: index) -> i1 {
  %found = scf.index_switch %n -> i1
  case 7 {
    %yes = arith.constant true
    scf.yield %yes : i1
  }
  default {
    %no = arith.constant false
    scf.yield %no : i1
  }
  func.return %found : i1
}
