package secret

import (
	"regexp"
	"strings"
)

// place is where a secret stands with no name beside it. It is the pattern's last group that matched.
type place struct {
	hints   string // words in lower case, one of which the line must have
	pattern *regexp.Regexp
}

const (
	// gap parts two arguments, in a shell's line or in a printed list.
	gap = `(?:\\?["'],?\s*\\?["']|,?\s+\\?["']?|=\\?["']?)`
	// within stays inside one command.
	within   = `\b[^|;\n]{0,300}?[\s"']`
	argument = `([^\s"'\\$<-][^\s"'\\]*[^\s"'\\,\]])`
)

var places = []place{
	{"://", regexp.MustCompile(`://[^\s/:@\[]*:([^\s/{$%][^\s/]*|%[[:xdigit:]]{2}[^\s/]*)@`)},
	// A password with a slash in it, as opposed to a port and a path.
	{"://", regexp.MustCompile(`://[^\s/:@\[]*:([^\s/@]*[^\s/@\d][^\s/@]*/[^\s@"']*)@`)},
	{"://", regexp.MustCompile(`://([\w-]{16,})(?::x-oauth-basic|:)?@`)},
	{"@tcp( @unix(", regexp.MustCompile(`\w:(\S+)@(?:tcp|unix)\(`)},
	{"oracle:", regexp.MustCompile(`jdbc:oracle:\w+:\w+/([^\s@]+)@`)},
	{"hooks.slack /webhooks/", regexp.MustCompile(`hooks\.slack\.com/\w+/([\w/]+)|/api/webhooks/\d+/([\w-]{20,})`)},
	{"sig= signature= key=", regexp.MustCompile(`(?i)[?&;](?:sig|key|[\w-]*signature)=([^\s&"'<>\[]{8,}[^\s&"'<>]*)`)},
	{"bearer", regexp.MustCompile(`(?i)bearer ([\w.~+/=-]{16,})`)},
	{"identified password", regexp.MustCompile(`(?:IDENTIFIED BY|PASSWORD|(?i:identified by|with password)) '([^']+)'`)},
	{"machine", regexp.MustCompile(`\bmachine \S+ login \S+ password (\S+)`)},
	{"stdin", regexp.MustCompile(`\becho(?: -n)? ["']?` + argument + `["']? *\|.*--password-stdin`)},
	{"pdo", regexp.MustCompile(`\bPDO\S*\('[^']*', '[^']*', '([^']+)'`)},
	// In text that is escaped for HTML or for a URL, and in a pytest id.
	{"&quot; %3d", regexp.MustCompile(`(?i)(?:password|secret|token|api_?key)(?:&quot;: ?&quot;([^&]+)|%3D([\w.~-]{8,}))`)},
	{"password- secret- token-", regexp.MustCompile(`(?i)\[(?:\S*-)?(?:password|secret|token)-([a-z]*\d[a-z\d]{9,}|[a-z]{9,}\d[a-z\d]*)`)},
	{`"value"`, regexp.MustCompile(`"(?i:value)": ?"([^"]+)", ?"(?i:name)": ?"\w*(?:PASSWORD|SECRET|TOKEN|_KEY)\w*"`)},
	{"curl", regexp.MustCompile(`\bcurl` + within + `(?:-u|--user|--proxy-user)` + gap + `?[^\s:"']*:` + argument)},
	{"login sshpass mongo cqlsh", regexp.MustCompile(`\b(?:login|mongo\w*|cqlsh)` + within + `-p` + gap + argument + `|\bsshpass` + gap + `-p` + gap + `?` + argument)},
	{"mysql mariadb 7z", regexp.MustCompile(`\b(?:mysql\w*|mariadb|7z)` + within + `-p["']?` + argument)},
	{"redis-cli", regexp.MustCompile(`\bredis-cli` + within + `-a` + gap + argument)},
	{"sqlcmd zip mosquitto", regexp.MustCompile(`\b(?:sqlcmd|zip|unzip|mosquitto_\w+)` + within + `-P` + gap + argument)},
	{"ldap", regexp.MustCompile(`\bldap[a-z]+` + within + `-w` + gap + argument)},
}

func findByPlace(line string) (spans []span) {
	lower := strings.ToLower(line)
	for _, p := range places {
		if containsAny(lower, strings.Fields(p.hints)) {
			spans = append(spans, lastGroups(p.pattern, line)...)
		}
	}
	return spans
}

func lastGroups(pattern *regexp.Regexp, text string) (spans []span) {
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		group := len(match) - 2
		for match[group] < 0 {
			group -= 2
		}
		spans = append(spans, span{match[group], match[group+1]})
	}
	return spans
}
