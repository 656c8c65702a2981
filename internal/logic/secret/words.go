package secret

import (
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

var (
	// placeholder matches a value that only stands for one.
	placeholder = lazy.Compile(`^(?:\s*|\*+|\.\.\.|<[^<>]*>?|\$\{.*|\$\(.*|\$[A-Za-z_]+|\{\{.*|\{[\w.]*\}?|%[sv]|%\(\w+\)s)$`)
	// reserved matches the words of code that stand where a value could.
	reserved = lazy.Compile(`^(?i:none|null|nil|undefined|true|false|yes|no|str|string|bytes|int|bool|boolean|number|any|new|await|async|lambda|function|func|not|required|missing|empty)\W*$`)
	// expression matches the start of a call, an index or a member.
	expression = lazy.Compile(`^[&*!@$:]?[A-Za-z_]\w*(?:(?:\.|::|->|\?\.)[A-Za-z_]\w*)*(?:!?\(|\[|\{|<[A-Z])|^(?:self|this|os|process|env|config|settings)\.[\w.]+$|^[(\[{<]`)
	identifier = lazy.Compile(`^[&*@$:]?[A-Za-z_]+(?:(?:\.|::|->)[A-Za-z_]+)*$`)
	// nextField matches where a list of fields goes on, with no space to show it.
	nextField = lazy.Compile(`[&;,][A-Za-z_][\w.-]*=[^=\s]`)
	// prose matches where "token" is a parser's word, as in "unexpected token: }".
	prose = lazy.Compile(`(?i)(?:expected|unknown|unrecognized) $`)
)

var (
	constant     = lazy.Compile(`^(?:[A-Z_]+|[a-z]+(?:_[a-z]+)+|\d{1,4}|ok|(?:in)?valid|expired|revoked|missing|unknown|active)$`)
	sentence     = lazy.Compile(`^[A-Za-z][A-Za-z ,.'-]* [A-Za-z ,.'-]*$`)
	sentenceWord = lazy.Compile(`\b(?:is|are|was|has|be|must|not|cannot|too|out|required|invalid|failed|expired|missing)\b`)
)

// isOrdinary reports whether a value is plainly no secret. Masking a message or a status would make two errors one.
func isOrdinary(value string, kind nameKind) bool {
	return placeholder.MatchString(value) && (value == "" || value[0] != '{' || !looksRandom(value)) ||
		sentence.MatchString(value) && sentenceWord.MatchString(value) || kind == likely && constant.MatchString(value)
}

// bare reads a value with no quotes, which may just as well be code or prose, and returns where it ends.
func (a *assignments) bare(n name, at int) int {
	if n.kind >= authorization {
		return a.header(n, at)
	}
	isVariable := n.text == strings.ToUpper(n.text) && n.separator == "="
	word := bareWord(a.ahead(at), isVariable)
	isLong := len(word) == lookahead // so it is no code
	if isLong {
		word = untilSpace(a.line[at:])
	}
	word = trimClosers(word)
	s, rest := span{at, at + len(word)}, a.ahead(at+len(word))
	isTight := !strings.HasSuffix(n.separator, " ") || n.separator == " "

	switch {
	case word == "" || reserved.MatchString(word) || n.separator == " " && word[0] == '-':
	case isVariable && !strings.HasSuffix(word, "("), isTight && strings.HasPrefix(word, "{") && looksRandom(word) && !strings.ContainsAny(word, ":="), isLong, strings.HasPrefix(word, maskStart):
		a.add(n, s)
	case expression.MatchString(word) && (!looksRandom(word) || strings.ContainsAny(word+rest, ")]}>")), strings.EqualFold(word, n.text):
	case !isTight && prose.MatchString(n.before):
	case looksRandom(word), isTight && !strings.Contains(word, "."):
		a.add(n, s)
	case n.kind == sure && !isTight && strings.Trim(rest, ",;}) \r\n") == "" && (!identifier.MatchString(word) || isPlainWord(word)):
		a.add(n, s)
	}
	return s.end
}

func untilSpace(text string) string {
	if i := strings.IndexAny(text, " \t\r\n\"'`"); i >= 0 {
		return text[:i]
	}
	return text
}

// bareWord returns the start of a text, up to a space, a quote or the next field.
// A variable's value may look like fields itself, so it ends only at one that is plain.
func bareWord(text string, ofVariable bool) string {
	text = untilSpace(text)
	if next := nextField.FindStringIndex(text); next != nil && (!ofVariable || !looksRandom(text[next[1]-1:])) {
		return text[:next[0]]
	}
	return text
}

// header reads the rest of an Authorization or Cookie header.
func (a *assignments) header(n name, at int) int {
	if a.headerEnd <= at {
		a.headerEnd = len(a.line)
		if i := headerEnd.FindStringIndex(a.line[at:]); i != nil {
			a.headerEnd = at + i[0]
		}
	}
	end, text := a.headerEnd, a.line[at:a.headerEnd]
	lead := headerLead[n.kind].FindString(text)
	first, more, _ := strings.Cut(text[len(lead):], " ")
	isOneWord := lead != "" && isUpper(lead[0]) && strings.Trim(more[:min(len(more), lookahead)], " ,;)]}") == ""
	switch {
	case lead == "" && expression.MatchString(first):
	case n.kind == cookie && lead != "":
		return a.add(n, span{at, at + len(trimClosers(cookies.FindString(text)))})
	case strings.Contains(strings.TrimRight(first, "="), "="):
		a.add(n, span{at, at + len(trimClosers(strings.TrimRight(text, " ")))})
	case isOneWord || looksRandom(first):
		a.add(n, span{at, at + len(lead) + len(trimClosers(first))})
		return at + len(lead) + len(first)
	}
	return end
}

var cookies = lazy.Compile(`^(?:\S*[;,] )*\S+`)

// headerEnd passes over the quoted parameters that Digest and OAuth have.
var headerEnd = lazy.Compile(`[\r\n]|\\[nr]|\] |\\*["'](?:[\s)\]}]|,\s*["']|$)`)

// trimClosers drops from a word's end the punctuation that belongs to what is around it.
func trimClosers(word string) string {
	const most = 8
	for range most {
		if word == "" {
			break
		}
		last := word[len(word)-1:]
		if i := strings.Index(")]}>", last); !strings.Contains(`,;\`, last) && (i < 0 || strings.Count(word, "([{<"[i:i+1]) >= strings.Count(word, last)) {
			break
		}
		word = word[:len(word)-1]
	}
	return word
}

func isPlainWord(word string) bool {
	return !strings.ContainsFunc(word[min(1, len(word)):], func(r rune) bool { return r < 'a' || r > 'z' })
}

// looksRandom reports whether a value is more likely a credential than a word, a name, a path or a number.
func looksRandom(value string) bool {
	const shortest, long = 6, 16
	if len(value) < shortest || strings.Contains(value, "://") || pathLike.MatchString(value) {
		return false
	}
	letters, digits, symbols, switches := 0, 0, 0, 0
	for i, c := range []byte(value) {
		switch {
		case isLetter(c):
			if letters++; i > 0 && isLetter(value[i-1]) && isUpper(c) != isUpper(value[i-1]) {
				switches++
			}
		case isDigit(c):
			digits++
		case strings.IndexByte("!#$%^&*+=~@", c) >= 0 && i > 0:
			symbols++
		}
	}
	return letters > 0 && digits+symbols > 0 && strings.Count(value, " ") < 2 || digits >= long || letters >= long && 3*switches > letters
}

var pathLike = lazy.Compile(`^(?:\.{0,2}|~)/[a-z_.-]+(?:/|$)|^\S+\.[a-z]{1,4}:\d+|^\d{4}-\d\d-\d\d|^\d+(?:\.\d+)?[a-zµ]{1,2}$`)
