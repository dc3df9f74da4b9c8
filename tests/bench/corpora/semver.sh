#!/bin/sh
# A Rust crate with unit and integration tests, built twice, so that target/ holds leftovers.
# Needs cargo, and Debian's librust-semver-dev.  Usage: semver.sh OUTDIR
set -eu
mkdir -p "$1"; cd "$1"
cp -R /usr/share/cargo/registry/semver-*/. .
# Without optional dependencies, nothing has to be fetched.
printf '[package]\nname = "semver"\nversion = "1.0.0"\nedition = "2018"\n[features]\ndefault = ["std"]\nstd = []\nserde = []\n' >Cargo.toml
rm -rf benches
export RUSTFLAGS='-C instrument-coverage -A warnings' LLVM_PROFILE_FILE="$PWD/target/%m-%p.profraw"
cargo test --offline --quiet --tests --no-run --no-default-features
cargo test --offline --quiet --tests >test.log
