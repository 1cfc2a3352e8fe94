name: loopcheck
on: pull_request
jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - name: Build my-opt
        run: cmake -B build && cmake --build build --target my-opt
      - name: Install loopcheck from a copy of its source
        run: cargo install --locked --no-default-features --path third_party/loopcheck
      - name: Check that the passes keep the meaning of the tests
        run: loopcheck check test --run-lines --allow-inconclusive --github --time 20m -- build/bin/my-opt
