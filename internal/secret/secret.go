// Package secret masks credentials in test output before it is stored.
//
// It knows credentials by their shape (a vendor's prefix, a JWT, a private key)
// or by their place (a URL's password, an Authorization header, the value of a
// key named like a secret). A bare random string has neither, and stays.
package secret

import (
	"regexp"
	"slices"
	"strings"
)

// Masked replaces each secret.
const Masked = "[masked]"

// A rule masks its pattern's last matching group. Regular expressions are slow
// on large logs, so one runs only on lines that pass its quick test.
type rule struct {
	worthTrying func(lower string) bool
	pattern     *regexp.Regexp
}

const (
	secretName = `(?:pass(?:word|wd|phrase)|[_.-]p(?:wd|ass)|secret|token|(?:api|access|account|private|secret|signing|encryption)[_.-]?key(?:_base)?|credentials?)`
	// value is a quoted string, possibly inside another one, or a bare word.
	value = `\[?(?:b?\\+["'](.*?)\\+["']|b?"((?:[^"\\]|\\.)*)"|b?'((?:[^'\\]|\\.)*)'|([^\s"',;&=<>(){}\[\]][^\s"',&<>\]]*))`
)

func has(hints ...string) func(string) bool {
	return func(lower string) bool {
		return slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains(lower, hint) })
	}
}

// nameEndings are the ways that secretName can end.
var nameEndings = []string{"password", "passwd", "passphrase", "pass", "pwd", "secret", "token", "key", "key_base", "credential", "credentials"}

// namesSecret returns a test for a secret-like name that stands in some context.
func namesSecret(context func(before, after string) bool) func(string) bool {
	return func(lower string) bool {
		for _, ending := range nameEndings {
			for rest := lower; ; {
				_, after, found := strings.Cut(rest, ending)
				if !found {
					break
				}
				if rest = after; context(lower[:len(lower)-len(after)], after) {
					return true
				}
			}
		}
		return false
	}
}

func isAssigned(_, after string) bool {
	after = strings.TrimLeft(after, "\\\"'] \t")
	return strings.HasPrefix(after, "=") || strings.HasPrefix(after, ":")
}

func isElement(_, after string) bool { return strings.HasPrefix(after, ">") }

func isFlag(before, _ string) bool {
	const longestFlag = 64
	before = before[max(0, len(before)-longestFlag):]
	return strings.Contains(before[strings.LastIndexByte(before, ' ')+1:], "--")
}

var rules = []rule{
	{has("://"), regexp.MustCompile(`://[^\s/:@\[]*:([^\s/]+)@`)},
	// A password with a slash in it, as opposed to a port and a path.
	{has("://"), regexp.MustCompile(`://[^\s/:@\[]*:([^\s/@]*[^\s/@\d][^\s/@]*/[^\s@"']*)@`)},
	{has("://"), regexp.MustCompile(`://([\w-]{20,})@`)},
	{has("@tcp(", "@unix("), regexp.MustCompile(`\w:(\S+)@(?:tcp|unix)\(`)},
	{has("curl"), regexp.MustCompile(`curl\b.*\s(?:-u|--user)[ =]["']?[^\s:]+:([^\s"']+)`)},
	{has("pwd="), regexp.MustCompile(`(?i)\bpwd=([^\s;/"'][^\s;"']*)`)}, // not the shell's PWD, which is a path
	{namesSecret(isElement), regexp.MustCompile(`(?i)<[\w:.-]*` + secretName + `>([^<]+)</`)},
	{has("hooks.slack.com"), regexp.MustCompile(`hooks\.slack\.com/\w+/([\w/]+)`)},
	{has("sig=", "signature=", "key="), regexp.MustCompile(`(?i)[?&;](?:sig|key|[\w-]*signature)=([^\s&"'<>\[]{8,}[^\s&"'<>]*)`)},
	{has("authorization"), regexp.MustCompile(`(?i)authorization[\\"']*\s*[:=,][\s\\"'\[]*(?:bearer|basic|token|digest|negotiate)\s+([^\s"'\\,\[\]]+)`)},
	{has("authorization"), regexp.MustCompile(`(?i)authorization[\\"']*\s*[:=][\s\\"'\[]*([\w.~+/=-]{20,})`)},
	{has("bearer "), regexp.MustCompile(`(?i)bearer ([\w.~+/=-]{16,})`)},
	{has("cookie"), regexp.MustCompile(`(?i)cookie[\\"']*:[\s\\"']*[\w.-]+=([^"'\n]+)`)},
	{has("eyj"), regexp.MustCompile(`(eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*)`)},
	{has("ghp_", "gho_", "ghu_", "ghs_", "ghr_", "github_pat_", "glpat-", "npm_", "pypi-", "hf_", "inq_"),
		regexp.MustCompile(`(gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|glpat-[\w-]{16,}|npm_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}|hf_[A-Za-z0-9]{30,}|inq_[A-Z2-7]{26,})`)},
	{has("akia", "asia", "aiza", "ya29."), regexp.MustCompile(`((?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w-]{20,})`)},
	{has("xox", "sk-", "k_live_", "k_test_", "sg."),
		regexp.MustCompile(`\b(xox[a-z]-[\w-]{10,}|sk-[\w-]{20,}|[sr]k_(?:live|test)_\w{10,}|SG\.[\w-]{16,}\.[\w-]{16,})`)},
	{namesSecret(isAssigned), regexp.MustCompile(`(?i)` + secretName + `[\\"']*\]?\s*(?:=>|:=|=|:)\s*` + value)},
	{namesSecret(isFlag), regexp.MustCompile(`(?i)--[\w-]*` + secretName + `\s+` + value)},
}

var (
	wholeName = regexp.MustCompile(`(?i)` + secretName + `$`)
	// prose matches where "token" is a parser's word, as in "unexpected token: }".
	prose    = regexp.MustCompile(`(?i)(?:expected|unknown|unrecognized) token: $`)
	keyBegin = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----`)
	keyEnd   = regexp.MustCompile(`-----END [A-Z ]*PRIVATE KEY[A-Z ]*-----`)
	keyBody  = regexp.MustCompile(`[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/]+=*\s*$`)
)

// IsName reports whether a property or variable with this name holds a secret.
func IsName(name string) bool { return wholeName.MatchString(name) }

// Mask returns text with its secrets masked.
func Mask(text string) string { return new(Stream).Mask(text) }

// Stream masks text that arrives in pieces, which a private key can span.
type Stream struct {
	keyLines int // lines left in which to expect a private key's body
}

// maxKeyLines bounds the harm of a key whose end was cut off. An 8192-bit RSA
// key has about a hundred lines.
const maxKeyLines = 128

// Mask returns the next piece with its secrets masked.
func (s *Stream) Mask(text string) string {
	const shortestSecret = 8 // with what marks it as one, as in "token=ab"
	if len(text) < shortestSecret && s.keyLines == 0 {
		return text
	}
	lower := strings.ToLower(text)
	var active []rule
	for _, r := range rules {
		if r.worthTrying(lower) {
			active = append(active, r)
		}
	}
	if len(active) == 0 && s.keyLines == 0 && !strings.Contains(text, "-----BEGIN") {
		return text
	}

	var out strings.Builder
	out.Grow(len(text))
	for line := range strings.Lines(text) {
		line = s.maskKey(line)
		lower := strings.ToLower(line)
		for _, r := range active {
			if r.worthTrying(lower) {
				line = r.mask(line)
			}
		}
		out.WriteString(line)
	}
	return out.String()
}

func (r rule) mask(line string) string {
	matches := r.pattern.FindAllStringSubmatchIndex(line, -1)
	if matches == nil {
		return line
	}
	var out strings.Builder
	done := 0
	for _, match := range matches {
		group := len(match) - 2
		for match[group] < 0 {
			group -= 2
		}
		start, end := match[group], match[group+1]
		if start == end || strings.HasPrefix(line[max(0, start-1):], Masked) || prose.MatchString(line[max(0, start-24):start]) {
			continue
		}
		out.WriteString(line[done:start])
		out.WriteString(Masked)
		done = end
	}
	out.WriteString(line[done:])
	return out.String()
}

// maskKey masks whatever part of the line lies inside a private key.
func (s *Stream) maskKey(line string) string {
	var done string
	for {
		if s.keyLines == 0 {
			if !strings.Contains(line, "-----BEGIN") {
				return done + line
			}
			begin := keyBegin.FindStringIndex(line)
			if begin == nil {
				return done + line
			}
			done, line, s.keyLines = done+line[:begin[1]], line[begin[1]:], maxKeyLines
		}
		end := keyEnd.FindStringIndex(line)
		if end == nil {
			s.keyLines--
			body, newline := strings.CutSuffix(line, "\n")
			done += keyBody.ReplaceAllLiteralString(body, Masked)
			if newline {
				done += "\n"
			}
			return done
		}
		if strings.TrimSpace(line[:end[0]]) != "" {
			done += Masked
		}
		done, line, s.keyLines = done+line[end[0]:end[1]], line[end[1]:], 0
	}
}
