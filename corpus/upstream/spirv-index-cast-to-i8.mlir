// RUN: mlir-opt-22 %s --convert-arith-to-spirv
// VERDICT: crash
// DETAIL: the tool died with signal 11 in mlir::FloatType::getWidth
// STACK: mlir::FloatType::getWidth
// STACK: mlir::Type::getIntOrFloatBitWidth
// STACK: mlir::OperationConverter::applyConversion
// STACK: mlir::applyPartialConversion
// STACK: mlir::detail::OpToOpPassAdaptor::run
// STACK: mlir::detail::OpToOpPassAdaptor::runPipeline
// STACK: mlir::PassManager::run
// STACK: mlir::splitAndProcessBuffer
// STACK: mlir::MlirOptMain
// STACK: mlir::MlirOptMain
// STACK: mlir::MlirOptMain
// STACK: main
// STACK: __libc_start_main
// STACK: _start
// PASS: convert-arith-to-spirv
// CAUSE: signal 11 in mlir::FloatType::getWidth
// NEEDS: arith.addi arith.index_cast
// FUNCTION: case_509
// ABOUT: The cast of an `index` to a narrow type that is emulated crashes.
// IN: 22
// KNOWN: no
// TOOL: Debian LLVM version 22.1.8
// FOUND-BY: loopcheck 0.1.0, seed 2, case 509
// FORMAT: 1

module {
  func.func @case_509() -> i8 {
    %c0 = arith.constant 0 : index
    %addi = arith.addi %c0, %c0 : index
    %index_cast = arith.index_cast %addi : index to i8
    return %index_cast : i8
  }
  func.func @main() {
    %call = func.call @case_509() : () -> i8
    vector.print %call : i8
    return
  }
}
