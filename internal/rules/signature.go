package rules

import (
	"crypto/sha256"
	"regexp"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
)

// SignatureVersion changes whenever Signature does. A store then rebuilds its
// index from the failure texts.
const SignatureVersion = 1

const (
	signatureLines = 8
	signatureBytes = 600
)

var (
	goLog = regexp.MustCompile(`^(?:Test\S*: )?\S+\.go:\d+:`)
	// traceLine starts the stack trace, which moves with every edit.
	traceLine = regexp.MustCompile(`^(?:at \S+.*[:(]|File ".*", line \d|Traceback \(most recent|goroutine \d+ \[|[=-]{5,}|Stack for <|stack backtrace:|Call log:|Full diff:|\? [ +^-]+$)`)

	// Masks for what a number means by the words around it.
	phraseMasks = []mask{
		{regexp.MustCompile(`(?i)\b(pid|ppid|port|goroutine|thread|process|daemon|seed|line|fd|task|worker|id)(["']?[ =:#-]{1,2})\d+\b`), "$1$2<n>"},
		{regexp.MustCompile(`\b\d+(?:\.\d+)? (?:ms|s|secs?|seconds?|milliseconds?|minutes?)\b`), "<duration>"},
		{regexp.MustCompile(`(<ip>|localhost)(['"], ?)\d+`), "$1$2<port>"},
	}
	phraseHints = []string{"id", "port", "routine", "hread", "rocess", "daemon", "eed", "ine ", "fd", "ask", "orker", " ms", " s", " mi", "<ip>", "localhost", "ID"}

	pathMasks = []mask{
		{regexp.MustCompile(`(?i)(?:[a-z]:)?[\w.~/\\-]*[/\\](?:te?mp|var/folders|pytest-of-[^/\\]*)[/\\][^'",:)\]>]*`), "<tmp>"},
		// A checkout is somewhere else on each machine; a URL's path is not.
		{regexp.MustCompile(`(^|['"=(\[])(?:[A-Za-z]:\\|/(?:home|Users|usr|opt|root|builds|workspace|__w)/)(?:[^'",:)\]>]*[/\\])?`), "$1<dir>/"},
	}
	numberMasks = []mask{
		{regexp.MustCompile(`(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`), "<id>"},
		// What is left of an id that the runner cut short.
		{regexp.MustCompile(`\b[0-9a-f]+\.\.\.[0-9a-f]{6,}\b`), "<id>"},
		{regexp.MustCompile(`0x[[:xdigit:]]{5,}`), "<address>"},
		{regexp.MustCompile(`(\w)@[0-9a-f]{5,}\b`), "$1@<address>"},
		{regexp.MustCompile(`\d{4}[-/]\d\d[-/]\d\d(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?`), "<time>"},
		{regexp.MustCompile(`\b\d{1,3}(?:\.\d{1,3}){3}\b|\[::1?\]`), "<ip>"},
		{regexp.MustCompile(`(<ip>|localhost|://[\w.-]+|^):\d{2,5}\b`), "$1:<port>"},
		{regexp.MustCompile(`(\.[a-z]{1,5}):\d+(?::\d+)?\b`), "$1:<n>"},
		{regexp.MustCompile(`\b(?:\d+(?:\.\d+)?(?:ns|µs|us|ms|s|m|h))+\b`), "<duration>"},
		{regexp.MustCompile(`\b(?:\d{10,}(?:\.\d+)?|\d+\.\d{6,}(?:e-?\d+)?)\b`), "<n>"},
	}
	hexID = regexp.MustCompile(`\b[0-9a-f]{8,}\b`)
	// value is a part of an error that may vary: a list, a quoted string, or a word with a digit.
	value = regexp.MustCompile(`\[[^\[\]]*\]|\{[^{}]*\}|'[^'\n]*'|"[^"\n]*"|[\w.-]*\d[\w.-]*`)
)

type mask struct {
	pattern *regexp.Regexp
	with    string
}

func apply(masks []mask, text string) string {
	for _, m := range masks {
		text = m.pattern.ReplaceAllString(text, m.with)
	}
	return text
}

// Signature returns the start of an error with what varies from run to run
// masked: addresses, ports, times, temporary paths and ids. Other numbers stay,
// since a 503 is not a 403.
func Signature(message string) string {
	if goLog.MatchString(message) {
		return logSignature(message)
	}
	var lines []string
	size := 0
	for _, line := range errorLines(message) {
		if line = maskLine(flake.Clip(line, 4*signatureBytes)); !slices.Contains(lines, line) {
			lines = append(lines, line)
			size += len(line)
		}
		if len(lines) == signatureLines || size > signatureBytes {
			break
		}
	}
	return flake.Clip(strings.Join(lines, "\n"), signatureBytes)
}

// logSignature is for a Go test's log, in which any line may be the error. Every
// distinct line counts: the last few are shown, and a hash stands for the rest.
func logSignature(log string) string {
	var lines []string
	seen := map[string]bool{}
	for line := range strings.Lines(log) {
		if line = maskLine(line); line != "" && !seen[line] {
			lines, seen[line] = append(lines, line), true
		}
	}
	whole := strings.Join(lines, "\n")
	shown := flake.Clip(strings.Join(lines[max(0, len(lines)-signatureLines):], "\n"), signatureBytes)
	if shown == whole {
		return whole
	}
	sum := sha256.Sum256([]byte(whole))
	letters := sum[:12] // not digits, which may be allowed to vary
	for i := range letters {
		letters[i] = 'a' + letters[i]%26
	}
	return shown + "\n(and more: " + string(letters) + ")"
}

// errorLines returns the lines that state the error, without the stack trace.
func errorLines(message string) []string {
	var lines []string
	for line := range strings.Lines(message) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	}
	if len(lines) > 1 && strings.HasPrefix(lines[0], "Traceback (most recent") { // Python puts the error last
		return lines[len(lines)-1:]
	}
	for i := 1; i < len(lines); i++ {
		if traceLine.MatchString(lines[i]) {
			return lines[:i]
		}
	}
	return lines
}

// maskLine goes word by word, so that the patterns see only the few words that
// could match them.
func maskLine(line string) string {
	words := strings.Fields(line)
	for i, word := range words {
		if strings.ContainsAny(word, `/\`) {
			word = apply(pathMasks, word)
		}
		if hasDigit(word) && len(word) > 1 {
			word = hexID.ReplaceAllStringFunc(apply(numberMasks, word), func(id string) string {
				if hasDigit(id) && strings.ContainsAny(id, "abcdef") {
					return "<id>"
				}
				return id
			})
		}
		words[i] = word
	}
	line = strings.Join(words, " ")
	if hasDigit(line) && slices.ContainsFunc(phraseHints, func(hint string) bool { return strings.Contains(line, hint) }) {
		line = apply(phraseMasks, line)
	}
	return line
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

// matchesAny reports whether a signature is one of the known ones, or differs
// from them only in where it was cut, or in values that already vary among them.
func matchesAny(signature string, known []string) bool {
	if slices.Contains(known, signature) || slices.ContainsFunc(known, func(k string) bool { return sameAroundCut(k, signature) }) {
		return true
	}
	shape := value.ReplaceAllLiteralString(signature, "0")
	var seen [][]string
	for _, k := range known {
		if value.ReplaceAllLiteralString(k, "0") == shape {
			seen = append(seen, value.FindAllString(k, -1))
		}
	}
	if len(seen) == 0 {
		return false
	}
	for i, v := range value.FindAllString(signature, -1) {
		varies := slices.ContainsFunc(seen, func(values []string) bool { return values[i] != seen[0][i] })
		if v != seen[0][i] && !varies {
			return false
		}
	}
	return true
}

// sameAroundCut reports whether two errors agree in all that both have kept, where
// a tool has cut out their middles at different places, or that of only one.
func sameAroundCut(a, b string) bool {
	const cut, fewestKept = "...", 40 // bytes on each side
	ends := func(text string) (head, tail string) {
		if head, tail, ok := strings.Cut(text, cut); ok {
			return head, tail
		}
		return text, text
	}
	headA, tailA := ends(a)
	headB, tailB := ends(b)
	head, tail := min(len(headA), len(headB)), min(len(tailA), len(tailB))
	return (headA != a || headB != b) && min(head, tail) >= fewestKept &&
		headA[:head] == headB[:head] && tailA[len(tailA)-tail:] == tailB[len(tailB)-tail:]
}
