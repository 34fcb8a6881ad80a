#!/usr/bin/env bash
# Draws the demo, which has soft shadows, on WebGL2 in headless Chromium.
# Usage: tests/webgl.sh SITE_DIRECTORY SCREENSHOT.png
set -euo pipefail
site_directory=$1 screenshot=$2
readonly port=8417 timeout_ms=45000
# A blank page or an error message compresses to a few kilobytes.
readonly min_screenshot_bytes=100000

profile_directory=$(mktemp -d)
python3 -m http.server --bind 127.0.0.1 --directory "$site_directory" $port 2>/dev/null &
trap 'kill $!; rm -rf "$profile_directory"' EXIT
until (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do
    kill -0 $!
    sleep 0.1
done

# A screenshot is taken once the page has loaded, so a frame that never loads delays it until the timeout.
mkfifo "$site_directory/pending.html" 2>/dev/null || test -p "$site_directory/pending.html"
sed 's|</body>|<iframe src="pending.html" hidden></iframe></body>|' "$site_directory/index.html" >"$site_directory/test.html"

flags=(--headless --enable-unsafe-swiftshader --use-angle=swiftshader --enable-logging=stderr
    --disable-background-networking --disable-component-update --no-first-run
    --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'
    --user-data-dir="$profile_directory" "--window-size=640,480" --timeout="$timeout_ms" --screenshot="$screenshot")
# Chromium's sandbox refuses to start as root.
((EUID)) || flags+=(--no-sandbox)
rm -f "$screenshot"
log=$(chromium "${flags[@]}" "http://127.0.0.1:$port/test.html?webgl" 2>&1)
rm "$site_directory/pending.html" "$site_directory/test.html"

if grep CONSOLE <<<"$log" | grep -iE 'panic|error|invalid'; then
    echo "the page reported an error" >&2
    exit 1
fi
size=$(stat --format=%s "$screenshot")
((size >= min_screenshot_bytes)) || { echo "$screenshot has $size bytes, expected at least $min_screenshot_bytes" >&2 && exit 1; }
