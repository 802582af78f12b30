#!/usr/bin/env bash
# Makes BUILD/dist: a folder that runs from anywhere, on a node with no network and no headers.
#
#   scripts/dist.sh BUILD [nvrtc]
#
# The C library, the GPU's driver and all of OpenCL are the node's own. So is NVRTC, which is over
# 100 MB, unless it is asked for; CUPTI and NVIDIA's disassemblers then come along too.
set -euo pipefail
build=$1
with_nvrtc=${2:-}
dist=$build/dist

libraries_of() {
    ldd "$1" | sed -n 's/^.* => \(\/.*\) (0x[0-9a-f]*)$/\1/p'
}

rm -rf "$dist"
mkdir -p "$dist/bin" "$dist/lib/fpmap"
cp "$build/fpmap" "$dist/bin/"
cp LICENSE README.md "$dist/"
cp -R docs "$dist/"
cp scripts/fleet.sbatch "$dist/"
if [ -d "$build/lib/fpmap" ]; then
    cp -R "$build/lib/fpmap" "$dist/lib/"
fi
# The links to this machine's tools mean nothing there. The node's own are used, if any.
find "$dist/lib" -type l -delete
find "$dist/bin" "$dist/lib" -type f ! -path '*/llvm-math/*' -exec strip --strip-debug {} +

libraries_of "$build/fpmap" | while read -r library; do
    case ${library##*/} in
    libc.so.* | libm.so.* | libdl.so.* | libpthread.so.* | librt.so.* | ld-linux*) ;;
    *) cp -L "$library" "$dist/lib/" ;;
    esac
done

if [ -n "$with_nvrtc" ]; then
    nvrtc=$(libraries_of "$build/lib/fpmap/nvrtc" | grep libnvrtc)
    cp -L "$nvrtc" "$(dirname "$nvrtc")"/libnvrtc-builtins.so.* "$dist/lib/"
    for tool in "$build"/lib/fpmap/{nvdisasm,cuobjdump}; do
        if [ -e "$tool" ]; then
            cp -L "$tool" "$dist/lib/fpmap/"
        fi
    done
    if [ -e "$build/lib/fpmap/cuda-recorder.so" ]; then
        cp -L "$(libraries_of "$build/lib/fpmap/cuda-recorder.so" | grep libcupti)" "$dist/lib/"
    fi
fi
echo "$dist is ready: copy the folder, and run bin/fpmap"
