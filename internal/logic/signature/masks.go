package signature

import (
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

var (
	// Masks for what a number means by the words around it.
	phraseMasks = []mask{
		{lazy.Compile(`(?i)\b(pid|ppid|tid|port|goroutine|thread(?:_?id)?|pool|exec|process|daemon|seed|line|fd|task|worker|id)(["']?[ =:#(\[-]{1,2})\d+\b`), "$1$2<n>"},
		{lazy.Compile(`\b\d+(?:\.\d+)? (?:ms|s|secs?|seconds?|milliseconds?|minutes?)\b`).Needing(" m", " s"), "<duration>"},
		{lazy.Compile(`(?i)\b(thread ['"][^'"]*['"] \(|attempt #)\d+`).Needing(" (", " #"), "$1<n>"},
		{lazy.Compile(`(<ip>|localhost)(['"], ?)\d+`).Needing("',", `",`), "$1$2<port>"},
	}
	phraseHints = []string{"id", "port", "routine", "hread", "rocess", "daemon", "eed", "ine ", "fd", "ask", "orker", " ms", " s", " mi", "<ip>", "localhost", "ID", "ool", "exec", "ttempt #"}

	browserVersion = lazy.Compile(`(?i)((?:chrom(?:e|ium)|firefox|webkit|safari|edge|gecko)(?:[ -]?(?:headless(?:[ -]shell)?|driver))?(?: version)?[ /=:]{1,2}v?)\d+(?:\.\d+)+`)
	browserHints   = []string{"hrom", "irefox", "ebkit", "ebKit", "afari", "dge", "ecko"}

	tempPath = lazy.Compile(`(?i)(?:[a-z]:)?[\w.~/\\-]*[/\\](?:te?mp|var/folders|pytest-of-[^/\\]*)[/\\][^'",:)\]>]*`)
	// chosenName matches a file's name that no library made up.
	chosenName = lazy.Compile(`^[a-z][a-z_-]*\.[a-z]{2,7}$`)
	// servicePort matches the usual ports of databases, brokers and the web, which say whom a test could not reach.
	servicePort = lazy.Compile(`(<ip>|localhost|://[\w.-]+):(80|443|1433|1521|2181|2379|3306|4222|5432|5672|6379|9042|9092|9200|11211|27017)\b`).Needing(":")

	pathMasks = []mask{
		// A checkout is somewhere else on each machine; a URL's path is not.
		{lazy.Compile(`(^|['"=(\[])(?:[A-Za-z]:\\|/(?:home|Users|usr|opt|root|builds|workspace|__w)/)(?:[^'",:)\]>]*[/\\])?`), "$1<dir>/"},
	}
	numberMasks = []mask{
		{lazy.Compile(`(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`).Needing("-"), "<id>"},
		// What is left of an id that the runner cut short.
		{lazy.Compile(`\b[0-9a-f]{8}-[0-9a-f-]{0,27}\.\.\.`).Needing("..."), "<id>..."},
		{lazy.Compile(`\b[0-9a-f]+\.\.\.[0-9a-f]{6,}\b`).Needing("..."), "<id>"},
		{lazy.Compile(`\$\$Lambda[$/][\w/]+`).Needing("$$Lambda"), "$$$$Lambda"}, // Java numbers these as it loads them
		{lazy.Compile(`0x[[:xdigit:]]{5,}`).Needing("0x"), "<address>"},
		{lazy.Compile(`(\w)@[0-9a-f]{5,}\b`).Needing("@"), "$1@<address>"},
		{lazy.Compile(`\d{4}[-/]\d\d[-/]\d\d(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?|\b\d\d?:\d\d:\d\d(?:[.,]\d+)?`).Needing("-", "/", ":"), "<time>"},
		{lazy.Compile(`\b\d{1,3}(?:\.\d{1,3}){3}\b|\[::1?\]`).Needing(".", "[::"), "<ip>"},
		{servicePort, "$1" + keptPort + "$2"},
		{lazy.Compile(`(<ip>|localhost|://[\w.-]+|^):\d{2,5}\b`).Needing(":"), "$1:<port>"},
		{lazy.Compile(`(\.[a-z]{1,5}):\d+(?::\d+)?\b`).Needing(":"), "$1:<n>"},
		{lazy.Compile(`\b(?:\d+(?:\.\d+)?(?:ns|µs|us|ms|s|m|h))+\b`).Needing("s", "m", "h"), "<duration>"},
		{lazy.Compile(`\b(?:\d{10,}(?:\.\d+)?|\d+\.\d{6,}(?:e-?\d+)?)\b`), "<n>"},
	}
	hexID = lazy.Compile(`\b(?:[0-9a-f]{8,}|[0-9A-F]{12,})\b`)
)

// keptPort hides a port from the masks that follow.
const keptPort = "\x00"

type mask struct {
	pattern *lazy.Regexp
	with    string
}

func apply(masks []mask, text string) string {
	for _, m := range masks {
		text = m.pattern.ReplaceAllString(text, m.with)
	}
	return text
}

// maskLine masks what varies from run to run: addresses, ports, times, temporary
// paths and ids. Other numbers stay, since a 503 is not a 403. It goes word by word,
// so that the patterns see only the few words that could match them.
var maskLine = remembered(func(line string) string {
	if containsAny(line, browserHints) {
		line = browserVersion.ReplaceAllString(line, "$1<version>")
	}
	words := strings.Fields(line)
	for i, word := range words {
		if len(word) > 1 && strings.ContainsAny(word, `/\0123456789`) {
			words[i] = maskWord(word)
		}
	}
	line = strings.Join(words, " ")
	if hasDigit(line) && containsAny(line, phraseHints) {
		line = apply(phraseMasks, line)
	}
	return line
})

var maskWord = remembered(func(word string) string {
	if strings.ContainsAny(word, `/\`) {
		word = apply(pathMasks, tempPath.ReplaceAllStringFunc(word, maskTempPath))
	}
	if hasDigit(word) {
		word = hexID.ReplaceAllStringFunc(apply(numberMasks, word), func(id string) string {
			if hasDigit(id) && strings.ContainsAny(id, "abcdefABCDEF") {
				return "<id>"
			}
			return id
		})
	}
	return strings.ReplaceAll(word, keptPort, ":")
})

func maskTempPath(path string) string {
	if name := path[strings.LastIndexAny(path, `/\`)+1:]; chosenName.MatchString(name) && !strings.HasPrefix(name, "tmp") {
		return "<tmp>/" + name
	}
	return "<tmp>"
}

func hasDigit(text string) bool { return strings.ContainsAny(text, "0123456789") }

func containsAny(text string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
