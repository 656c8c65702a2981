package secret

import (
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

// place is where a secret stands with no name beside it. It is the pattern's last group that matched.
type place struct {
	hints   string // words in lower case, one of which the line must have
	pattern *lazy.Regexp
}

const (
	// gap parts two arguments, in a shell's line or in a printed list.
	gap = `(?:\\?["'],?\s*\\?["']|,?\s+\\?["']?|=\\?["']?)`
	// within stays inside one command.
	within   = `\b[^|;\n]{0,300}?[\s"']`
	argument = `([^\s"'\\$<-][^\s"'\\]*[^\s"'\\,\]])`
	// quoted is a string, which may be inside another.
	quoted = `(?:"((?:[^"\\]|\\.)+)"|'((?:[^'\\]|\\.)+)'|\\["']([^"'\\]+)\\["'])`
	// secretField is the label, id or selector of a form's field from such a word on. No other call starts in it.
	secretField = `(?i:password|passcode|secret|token|api[ _-]?key)(?:[^a-z\n;(][^\n;(]{0,60}?)??`
	repeated    = ` (?:provided|supplied|given): ["']?([\w+/=.-]{11,}[\w+/=])`
)

var places = []place{
	{"://", lazy.Compile(`://[^\s/:@\[]*:([^\s/{$%][^\s/]*|%[[:xdigit:]]{2}[^\s/]*)@`)},
	// A password with a slash in it, as opposed to a port and a path.
	{"://", lazy.Compile(`://[^\s/:@\[]*:([^\s/@]*[^\s/@\d][^\s/@]*/[^\s@"']*)@`)},
	{"://", lazy.Compile(`://([\w-]{16,})(?::x-oauth-basic|:)?@`)},
	{"@tcp( @unix(", lazy.Compile(`\w:(\S+)@(?:tcp|unix)\(`)},
	{"oracle:", lazy.Compile(`jdbc:oracle:\w+:\w+/([^\s@]+)@`)},
	{"hooks.slack /webhooks/", lazy.Compile(`hooks\.slack\.com/\w+/([\w/]+)|/api/webhooks/\d+/([\w-]{20,})`)},
	{"sig= signature= key=", lazy.Compile(`(?i)[?&;](?:sig|key|[\w-]*signature)=([^\s&"'<>\[]{8,}[^\s&"'<>]*)`)},
	{"bearer", lazy.Compile(`(?i)bearer ([\w.~+/=-]{16,})`)},
	{"identified password", lazy.Compile(`(?:IDENTIFIED BY|PASSWORD|(?i:identified by|with password)) '([^']+)'`)},
	{"machine", lazy.Compile(`\bmachine \S+ login \S+ password (\S+)`)},
	{"stdin", lazy.Compile(`\becho(?: -n)? ["']?` + argument + `["']? *\|.*--password-stdin`)},
	{"pdo", lazy.Compile(`\bPDO\S*\('[^']*', '[^']*', '([^']+)'`)},
	// In text that is escaped for HTML or for a URL, and in a pytest id.
	{"&quot; %3d", lazy.Compile(`(?i)(?:password|secret|token|api_?key)(?:&quot;: ?&quot;([^&]+)|%3D([\w.~-]{8,}))`)},
	{"password- secret- token-", lazy.Compile(`(?i)\[(?:\S*-)?(?:password|secret|token)-([a-z]*\d[a-z\d]{9,}|[a-z]{9,}\d[a-z\d]*)`)},
	{`"value"`, lazy.Compile(`"(?i:value)": ?"([^"]+)", ?"(?i:name)": ?"\w*(?:PASSWORD|SECRET|TOKEN|_KEY)\w*"`)},
	{"curl", lazy.Compile(`\bcurl` + within + `(?:-u|--user|--proxy-user)` + gap + `?[^\s:"']*:` + argument)},
	{"login sshpass mongo cqlsh", lazy.Compile(`\b(?:login|mongo\w*|cqlsh)` + within + `-p` + gap + argument + `|\bsshpass` + gap + `-p` + gap + `?` + argument)},
	{"mysql mariadb 7z", lazy.Compile(`\b(?:mysql\w*|mariadb|7z)` + within + `-p["']?` + argument)},
	{"redis-cli", lazy.Compile(`\bredis-cli` + within + `-a` + gap + argument)},
	{"sqlcmd zip mosquitto", lazy.Compile(`\b(?:sqlcmd|zip|unzip|mosquitto_\w+)` + within + `-P` + gap + argument)},
	{"nuget", lazy.Compile(`\bnuget` + within + `(?:-k|-(?i:ApiKey))` + gap + argument + `|\bnuget\S* (?i:setApiKey)` + gap + argument)},
	// What a browser test types into a field.
	{"fill( type( send_keys( sendkeys( setvalue(", lazy.Compile(secretField + `(?:\.\w+\(\d*\))?\.(?:fill|type|send_keys|sendKeys|setValue)\(` + quoted +
		`|\b(?:fill|type)\([^,)]{0,60}` + secretField + `, ?` + quoted)},
	// A service's refusal that repeats what it was sent.
	{repeatedKey.hints, lazy.Compile(`(?i)\b(?:api[ _-]?key|password|secret)` + repeated)},
	{"_pat", lazy.Compile(`_PAT["']? ?[=:] ?["']?([\w-]{16,})(?:[\s"',;]|$)`)},
	{"ldap", lazy.Compile(`\bldap[a-z]+` + within + `-w` + gap + argument)},
}

// repeatedKey may as well be a map's key or a parser's token.
var repeatedKey = place{"provided supplied given", lazy.Compile(`(?i)\b(?:key|token)` + repeated)}

func (p place) find(line, lower string) []span {
	if !containsAny(lower, strings.Fields(p.hints)) {
		return nil
	}
	return lastGroups(p.pattern, line)
}

func findByPlace(line string) (spans []span) {
	lower := strings.ToLower(line)
	for _, p := range places {
		spans = append(spans, p.find(line, lower)...)
	}
	keys := slices.DeleteFunc(repeatedKey.find(line, lower), func(s span) bool { return !looksRandom(line[s.start:s.end]) })
	return slices.Concat(spans, keys, inputValues(line))
}

func lastGroups(pattern *lazy.Regexp, text string) (spans []span) {
	for _, match := range pattern.FindAllStringSubmatchIndex(text, -1) {
		spans = append(spans, lastGroup(match))
	}
	return spans
}

func lastGroup(match []int) span {
	group := len(match) - 2
	for match[group] < 0 {
		group -= 2
	}
	return span{match[group], match[group+1]}
}
