#!/bin/sh
# Puts the app in this user's menu and on their PATH, and has it open .nnx files. It stays in this folder.
# With --remove, undoes that.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
data=${XDG_DATA_HOME:-$HOME/.local/share}
link=$HOME/.local/bin/nn-explorer
entry=$data/applications/nn-explorer.desktop
type=$data/mime/packages/nn-explorer.xml
icon=$data/icons/hicolor/scalable/apps/nn-explorer.svg

mkdir -p "${link%/*}" "${entry%/*}" "${type%/*}" "${icon%/*}"
case ${1:-} in
--remove)
    rm -f "$entry" "$type" "$icon"
    if [ "$(readlink "$link")" = "$here/nn-explorer" ]; then rm "$link"; fi
    echo "Removed from the menu. You can now delete $here."
    ;;
"")
    cp "$here/nn-explorer.xml" "$type"
    cp "$here/icon.svg" "$icon"
    # A desktop entry escapes a quoted argument, and then the escapes' own backslashes.
    program=$(printf %s "$here/nn-explorer" | sed 's/["`$\\]/\\&/g; s/\\/\\\\/g; s/%/%%/g')
    { grep -v ^Exec= "$here/nn-explorer.desktop"; printf 'Exec="%s" %%f\n' "$program"; } >"$entry"
    if [ -e "$link" ]; then echo "Kept the existing $link."; else ln -sf "$here/nn-explorer" "$link"; fi
    echo "nn-explorer is in the menu, and opens .nnx files. Keep $here where it is."
    ;;
*)
    echo "usage: install.sh [--remove]" >&2
    exit 2
    ;;
esac
update-mime-database "$data/mime"
update-desktop-database "$data/applications"
