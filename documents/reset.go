package documents

import (
	"slices"
	"strings"
)

const (
	folder   = "/usr/local/libexec/macwarden"
	hookPath = folder + "/build-began.sh"
)

// installer is run on the Mac that an image is made from. The hook only leaves a file, because a
// hook is part of its build, and the drain has to outlive that.
const installer = `#!/bin/sh
# Gives each build of this Mac's {title} a clean root. Run it as root on the Mac that you make your image from.
set -eu
root=${MACWARDEN_ROOT:-}
began=$root/Users/Shared/macwarden-build-began
mkdir -p "$root{folder}" "$root/Library/LaunchDaemons"
rm -f "$began"

cat >"$root{hook}" <<END
#!/bin/sh
[ -e '$began' ] || touch '$began'
END

cat >"$root{folder}/reset.sh" <<'END_OF_SCRIPT'
{script}ask_for_reset
END_OF_SCRIPT
chmod 755 "$root{hook}" "$root{folder}/reset.sh"

cat >"$root/Library/LaunchDaemons/macwarden.reset.plist" <<END
<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>Label</key><string>macwarden.reset</string>
  <key>ProgramArguments</key><array><string>$root{folder}/reset.sh</string></array>
  <key>KeepAlive</key><dict><key>PathState</key><dict><key>$began</key><true/></dict></dict>
  <key>StandardErrorPath</key><string>/var/log/macwarden-reset.log</string>
</dict>
</plist>
END
chmod 644 "$root/Library/LaunchDaemons/macwarden.reset.plist"

cat <<'END'
Installed. It takes effect at the next boot. One step is left:
{step}
END
`

// ResetInstaller is a script that makes a Mac ask for a reset after each build of an agent.
func ResetInstaller(name string) (script string, found bool) {
	i := slices.Index(Agents, name)
	if i < 0 {
		return "", false
	}
	a := agents[i]
	return strings.NewReplacer("{title}", a.title, "{folder}", folder, "{hook}", hookPath, "{script}", a.script("reset"), "{step}", a.hook).Replace(installer), true
}
