# The headers and the runtime are there after a race, after damage, and without a usable home.
source "$(dirname "$0")/common.bash"

export XDG_CACHE_HOME=$PWD/cache TMPDIR=$PWD/tmp
mkdir tmp
seq 8 | xargs -P 8 -I {} "$KCC" --cflags > flags
[ "$(sort -u flags | wc -l)" = 1 ]
[ "$(ls -A cache/kcc | wc -l)" = 1 ]

include=$(kcc --cflags | cut -c 3-)
rm "$include/kcc.h"
kcc --libs > /dev/null
[ -s "$include/kcc.h" ]

for home in /dev/null "$PWD/with space"; do
    XDG_CACHE_HOME= HOME=$home kcc --cflags > flags
    contains flags "-I$TMPDIR/kcc-cache-"
done

# Plain C and C++ can include the headers.
printf '#include <%s>\n' cuda.h cuda_runtime.h cuda_fp16.h cuda_bf16.h cuComplex.h math_constants.h nvToolsExt.h \
    device_launch_parameters.h cuda_profiler_api.h > plain.c
cc -std=c99 -Wall -Wextra -Werror $(kcc --cflags) -fsyntax-only plain.c
c++ -std=c++11 -Wall -Wextra -Werror $(kcc --cflags) -fsyntax-only -x c++ plain.c
