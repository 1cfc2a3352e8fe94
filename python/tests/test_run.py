import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import loopcheck

MATMUL = (Path(__file__).parents[2] / "docs/examples/matmul.mlir").read_text()

SHIFT = """func.func @shift(%from: memref<3xi32>, %to: memref<3xi32>) {
  affine.for %i = 0 to 2 {
    %0 = affine.load %from[%i] : memref<3xi32>
    affine.store %0, %to[%i + 1] : memref<3xi32>
  }
  return
}"""

KERNEL = """func.func @double(%A: memref<4xi32>) {
  %one = arith.constant 1 : index
  %four = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %one, %gy = %one, %gz = %one)
             threads(%x, %y, %z) in (%sx = %four, %sy = %one, %sz = %one) {
    %0 = memref.load %A[%x] : memref<4xi32>
    %1 = arith.addi %0, %0 : i32
    memref.store %1, %A[%x] : memref<4xi32>
    gpu.terminator
  }
  return
}"""

HALF_WRITTEN = """func.func @f(%A: memref<2xi32>) -> memref<2xi32> {
  %fresh = memref.alloc() : memref<2xi32>
  %seven = arith.constant 7 : i32
  affine.store %seven, %fresh[0] : memref<2xi32>
  memref.copy %fresh, %A : memref<2xi32> to memref<2xi32>
  return %fresh : memref<2xi32>
}"""

VALUES = [
    ("i1", np.array([True, False])),
    ("i4", np.array([-8, 7], "i1")),
    ("i8", np.array([-128, 127], "i1")),
    ("ui8", np.array([0, 255], "u1")),
    ("si16", np.array([-300, 300], "i2")),
    ("i24", np.array([-(2**23), 5], "i4")),
    ("ui64", np.array([2**64 - 1, 1], "u8")),
    ("index", np.array([-(2**63), 2**63 - 1], "i8")),
    ("f16", np.array([0.1, -np.inf], "f2")),
    ("bf16", np.array([1.5, -(2.0**100)], "f4")),
    ("f8E4M3FN", np.array([448, -0.0], "f4")),
    ("f32", np.array([np.nan, 1e-45], "f4")),
    ("f64", np.array([0.1, -0.0], "f8")),
    ("complex<f32>", np.array([1 + 2j, 3 - 4j], "c8")),
    ("complex<f64>", np.array([0.1j, -5], "c16")),
    ("i128", np.array([[1, 2], [-1, -1]], "i8")),
]


def identity(ty):
    return f"func.func @f(%x: {ty}) -> {ty} {{ return %x : {ty} }}"


def test_matmul_updates_its_memref_in_place():
    a, b = np.arange(18, dtype="f4").reshape(2, 3, 3)
    c = np.ones((3, 3), "f4")
    assert loopcheck.run(MATMUL, "matmul", 3, a, b, c) == []
    assert (c == 1 + a @ b).all()


def test_arrays_may_have_any_layout_and_inputs_may_be_read_only():
    a = np.asfortranarray(np.arange(4, dtype=">f4").reshape(2, 2))
    b = np.broadcast_to(np.float32(2), (2, 2))
    whole = np.zeros((4, 4), "f4")
    loopcheck.run(MATMUL, "matmul", 2, a, b, whole[::2, ::-2])
    assert whole.tolist() == [[0, 2, 0, 2], [0] * 4, [0, 10, 0, 10], [0] * 4]
    with pytest.raises(ValueError, match="argument 3, which is read-only"):
        loopcheck.run(MATMUL, "matmul", 2, a, a, b)


@pytest.mark.parametrize(("element", "array"), VALUES, ids=[element for element, _ in VALUES])
def test_each_element_type_comes_back_bit_for_bit(element, array):
    for ty, value in [(f"tensor<?x{element}>", array), (f"memref<2x{element}>", array), (element, array[1])]:
        [result] = loopcheck.run(identity(ty), "f", value)
        assert (type(result), result.dtype, result.shape) == (type(value), value.dtype, value.shape)
        assert result.tobytes() == value.tobytes()


@pytest.mark.parametrize(("element", "array"), VALUES, ids=[element for element, _ in VALUES])
def test_numpy_reads_what_the_command_saves(element, array):
    np.save("in.npy", array)
    command = [sys.executable, "-m", "loopcheck", "run", "-", "--entry=f", "--arg=0=in.npy", "--save=out", "--json"]
    ended = subprocess.run(command, input=identity(f"memref<2x{element}>"), capture_output=True, text=True, check=True)
    for name in ["out/result0.npy", "out/arg0.npy"]:
        saved = np.load(name)
        assert (saved.dtype, saved.shape, saved.tobytes()) == (array.dtype, array.shape, array.tobytes())
    parts = array.view(array.real.dtype).ravel().tolist()
    assert list(map(str, json.loads(ended.stdout)["results"][0]["values"])) == list(map(str, parts))


def test_complex_arrays_keep_their_parts_in_either_layout():
    array = (np.arange(6) + 1j * np.arange(10, 16)).reshape(2, 3)
    for value in [array, np.asfortranarray(array), array.real[:, :2]]:
        assert loopcheck.run(identity("tensor<?x?xcomplex<f64>>"), "f", value)[0].tolist() == value.tolist()
    with pytest.raises(loopcheck.Error, match="holds no complex numbers"):
        loopcheck.run(identity("tensor<?x?xf64>"), "f", array[0])


def test_values_may_be_numbers_and_lists_that_fit():
    assert loopcheck.run(identity("vector<2xf32>"), "@f", [1, 0.1])[0].tolist() == [1, np.float32(0.1)]
    assert loopcheck.run(identity("tensor<0x3xi8>"), "f", np.zeros((0, 3)))[0].shape == (0, 3)
    for ty, value, message in [
        ("i8", 256, "256 is no i8"),
        ("i8", 0.5, "0.5 is no i8"),
        ("tensor<2xi8>", [1], "shape"),
    ]:
        with pytest.raises(loopcheck.Error, match=f"argument 0 of @f: .*{message}"):
            loopcheck.run(identity(ty), "f", value)


def test_arguments_that_cannot_be_passed_are_refused():
    for ty, arguments, error, message in [
        ("i8", [], TypeError, r"@f takes \(i8\), and got 0"),
        ("i8", ["7"], TypeError, "must hold booleans, or numbers"),
        ("i64", [2**64], TypeError, "at most 64 bits"),
        ("memref<1xf32>", [np.zeros(1)], TypeError, "array of float32, not an array of float64"),
        ("memref<1xf32>", [[0.0]], TypeError, "not list"),
        ("tensor<1xf32>", [np.ma.masked_all(1)], ValueError, "masked"),
        ("!llvm.ptr", [0], loopcheck.InconclusiveError, "no value can be given"),
    ]:
        with pytest.raises(error, match=message):
            loopcheck.run(identity(ty), "f", *arguments)


def test_one_array_given_twice_is_one_buffer():
    cells = np.array([2**32 - 1, 2, 3], "u4")
    loopcheck.run(SHIFT, "shift", cells, cells)
    assert cells.tolist() == [2**32 - 1] * 3
    cells = np.arange(6, dtype="i4")
    with pytest.raises(ValueError, match="argument 1 of @shift overlaps argument 0"):
        loopcheck.run(SHIFT, "shift", cells[:3], cells[1:4])
    loopcheck.run(SHIFT, "shift", cells[::2], cells[1::2])
    assert cells.tolist() == [0, 1, 2, 0, 4, 2]


def test_poison_is_masked_in_a_result_and_not_written_to_an_argument():
    cells = np.array([1, 2], "i4")
    with pytest.warns(loopcheck.LoopcheckWarning, match="is poison or uninitialised in 1 element") as warned:
        [result] = loopcheck.run(HALF_WRITTEN, "f", cells)
    assert (result.tolist(), cells.tolist(), [it.filename for it in warned]) == ([7, None], [7, 2], [__file__] * 2)


def test_a_run_that_stops_says_where_and_changes_nothing():
    a, c = np.ones((2, 2, 2), "f4")
    with pytest.raises(loopcheck.UndefinedBehaviourError, match="<text>:6:"):
        loopcheck.run(MATMUL, "matmul", 3, a, a, c)
    with pytest.raises(loopcheck.InconclusiveError, match="out of fuel"):
        loopcheck.run(MATMUL, "matmul", 2, a, a, c, fuel=20)
    assert (c == 1).all()
    with pytest.raises(loopcheck.Error, match="<text>:2:1"):
        loopcheck.run("\nnot MLIR")
    with pytest.raises(loopcheck.Error, match="no function @main"):
        loopcheck.run(MATMUL)


def test_a_path_is_read_and_prints_go_to_stdout(capsys):
    (path := Path("-")).write_text("func.func @main() { %0 = arith.constant 7 : i8\nvector.print %0 : i8\nreturn }")
    assert (loopcheck.run(path), capsys.readouterr().out) == ([], "7\n")


def test_the_gpu_worker_is_this_package_wherever_it_starts():
    adapters = subprocess.run([sys.executable, "-m", "loopcheck", "gpu", "adapters"], capture_output=True, text=True)
    if adapters.returncode:
        pytest.skip(adapters.stderr)
    for name in ["loopcheck.py", "json.py"]:
        Path(name).write_text("raise SystemExit('imported from the working directory')")
    cells = np.arange(4, dtype="i4")
    loopcheck.run(KERNEL, "double", cells, backend="gpu")
    assert cells.tolist() == [0, 2, 4, 6]
