#!/usr/bin/env bash
# [BUILD [PART]]  Test on real FFmpeg builds from conda-forge: all nine, or one.
source "$(dirname "$0")/lib/common.sh"

names=(4.2.3 4.3.1 4.3.2 4.4 5.1 6.1 7.1.0 8 9)
declare -A specs=(
  [4.2.3]="4.2.3=h167e202_0"
  [4.3.1]="4.3.1=h167e202_0"
  [4.3.2]="4.3.2=hca11adc_0"
  [4.4]="4.4.0=hca11adc_0"
  [5.1]="5.1.2=gpl*"
  [6.1]="6.1.2=gpl*"
  [7.1.0]="7.1.0=gpl*"
  [8]="8.*=gpl*"
  [9]="9.*=gpl*"
)
bad=4.3.1
shopt -s nullglob

# try NAME [LAYER [GTEST_FLAG...] | cpp | PATH [PYTEST_ARG...]]
try() {
  local prefix=$cache/ffmpeg/$1 folder=ffmpeg-$1
  need_conda "$prefix" "ffmpeg=${specs[$1]}"
  need_test_packages
  need_dev_venv
  # The system's libcurl would bring the system's copies of these, which conda's do not mix with.
  local first=("$prefix"/lib/lib{gnutls,hogweed,nettle}.s[o])
  configure_on_conda "$folder" matrix "$prefix" -DPython_EXECUTABLE="$venv/bin/python" \
    -DCMAKE_CXX_STANDARD_LIBRARIES="-Wl,--no-as-needed ${first[*]}"
  case ${2:-} in
    "") try_all "$1" ;;
    cpp) run_cpp_tests "$folder" ;;
    */*) run_pytest "$@" ;;
    *) run_cpp_tests "$folder" "${@:2}" ;;
  esac
}

try_all() {
  local folder=ffmpeg-$1 status=0
  build "$folder" naive_swscale
  (ulimit -c 0 && "$root/build/$folder/bin/naive_swscale") || status=$?
  if [[ $1 == "$bad" ]]; then
    ((status == 128 + 11)) || fail "the control program should die of SIGSEGV, but gave $status"
    echo "FFmpeg $1: the control program died of SIGSEGV; surereel must refuse"
    run_cpp_tests "$folder" probe
    run_pytest "$1" "$root/tests/integration/matrix"
  else
    ((status == 0)) || fail "the control program failed with status $status"
    echo "FFmpeg $1: the control program ran; surereel must pass its tests"
    run_cpp_tests "$folder"
    run_pytest "$1" "$root/tests/python"
  fi
}

# run_pytest NAME ARG...
run_pytest() {
  build "ffmpeg-$1" surereel_native video-bench
  activate "ffmpeg-$1" "$venv"
  # Python and torch would load the system's older copies of these before FFmpeg asks for them.
  local newer=("$cache/ffmpeg/$1"/lib/lib{stdc++.so.[6],gcc_s.so.[1],crypto.so.[3],ssl.so.[3]})
  # The system's openssl program crashes on those, so tests that make certificates get conda's.
  local openssl=("$cache/ffmpeg/$1"/bin/openss[l])
  ((${#openssl[@]} == 0)) || ln -sf "${openssl[0]}" "$root/build/ffmpeg-$1/bin/"
  LD_PRELOAD=${newer[*]} python -m pytest "${@:2}"
}

if (($#)); then
  [[ -v specs[$1] ]] || fail "no build is called $1; choose from ${names[*]}"
  try "$@"
  exit
fi

results=()
for name in "${names[@]}"; do
  result=passes
  [[ $name == "$bad" ]] && result="is refused, as it should be"
  "$root/dev" matrix "$name" || result=FAILED
  results+=("FFmpeg $name $result")
done
printf '%s\n' "${results[@]}"
[[ ${results[*]} != *FAILED* ]]
