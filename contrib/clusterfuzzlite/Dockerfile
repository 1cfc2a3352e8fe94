FROM gcr.io/oss-fuzz-base/base-builder-rust
COPY . $SRC/loopcheck
WORKDIR $SRC/loopcheck
COPY .clusterfuzzlite/build.sh $SRC/
