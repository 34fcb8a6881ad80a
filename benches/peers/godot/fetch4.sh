#!/usr/bin/env bash
# Unpack Debian unstable's Godot 4 release template and its libraries into a folder, leaving the
# system's packages alone, and print the command that starts it with the system's own Mesa.
# Usage: fetch4.sh DIR
set -euo pipefail
dir=$(realpath -m "$1")
godot=$dir/root/usr/bin/godot-template-release
libs=$dir/root/usr/lib/$(uname -m)-linux-gnu

if [[ ! -e $dir/complete ]]; then
    mkdir -p "$dir"/{lists/partial,cache/archives/partial,empty}
    touch "$dir/status"
    # shellcheck disable=SC2016 # apt expands it.
    mirror=$(apt-get indextargets --format '$(REPO_URI)' 'Label: Debian' | sed -n 1p)
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] $mirror sid main" \
        >"$dir/sid.list"
    apt=(apt-get -qq -o "Dir::Etc::SourceList=$dir/sid.list" -o "Dir::Etc::SourceParts=$dir/empty"
        -o "Dir::State::Lists=$dir/lists" -o "Dir::State::status=$dir/status"
        -o "Dir::Cache=$dir/cache")
    "${apt[@]}" update >&2
    "${apt[@]}" install --download-only --no-install-recommends godot-template-release >&2
    for package in "$dir"/cache/archives/*.deb; do dpkg-deb -x "$package" "$dir/root"; done
    touch "$dir/complete"
fi
printf '%q ' "$libs"/ld-linux-*.so.* --library-path "$libs:$libs/pulseaudio" "$godot"
