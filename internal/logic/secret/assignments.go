package secret

import (
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

// assignments finds in a line the values of secret-like names, as shells, configuration
// files and each language's way of printing a map, a list or a struct give them.
type assignments struct {
	line       string
	onlyRandom bool
	spans      []span
	headerEnd  int // of the last header that was read
}

// name is one that has been found, with what stands around it.
type name struct {
	text       string
	kind       nameKind
	before     string // the line up to it
	separator  string
	isListItem bool // a comma parts it from its value
}

// shortestAfterSpace is the least length of a secret that only a space parts from its name, as in ENV API_TOKEN x.
const shortestAfterSpace = 12

// lookahead bounds how far past a name its separator is looked for.
const lookahead = 100

var (
	separator  = lazy.Compile(`^(?::protected|:\w*:?private)?(?:\\*["'])?\]?[ \t]*(?:=>|:=|->|=|:(?: ?(?:str|string|String) ?=)?)[ \t]*`)
	afterSpace = lazy.Compile(`^,? +[A-Za-z0-9/+]{12}`)
	// blockStart ends a line whose value is on the next, as in YAML.
	blockStart = lazy.Compile(`^["'\]]*[ \t]*(?::[ \t]*(?:[|>][+-]?)?|=>)\s*$`)
	// repetition follows a string in code, as in "x" * 73.
	repetition = lazy.Compile(`^(?: ?\* ?\w|\.repeat\()`)
	listComma  = lazy.Compile(`^\\*["'],[ \t]*`)
	// valueField follows a name that is itself a value, as in {name: DB_PASSWORD, value: x}.
	valueField = lazy.Compile(`^(?:\\*["'])?,?[ \t]*(?:\\*["']|:)?(?i:(?:parameter)?value)(?:\\*["'])?[ \t]*(?:=>|=|:)[ \t]*`)
	nameField  = lazy.Compile(`(?i:name|key)["']?[ \t]*(?:=>|=|:)[ \t]*["']?$`)
	// wrapper is what a language prints around a string, or before the first of a list.
	wrapper = lazy.Compile(`^(?:\[\]\w+\{|string(?:\(\d+\))? |[A-Z]\w*(?:Key|Token|Password)\(|\(\*?string\) ?(?:\(len=\d+\) )?|(?:Some|Ok|Optional(?:\.of)?|Secret\w*|String|Object|HeaderValue)[(\[]|[(\[{] ?|(?i:b|u|@)\b)`)
)

// carried is what the end of a line says of the next.
type carried int

const (
	nothing carried = iota
	// valueNext follows a line like "name: DB_PASSWORD".
	valueNext
	// blockNext follows "password:", and each line that has been taken for its value.
	blockNext
)

// find notes the secrets of the line.
func (a *assignments) find(last carried) (next carried) {
	at, indent := 0, len(a.line)-len(strings.TrimLeft(a.line, " \t-"))
	if field := valueField.FindString(a.ahead(0)); last == valueNext && field != "" {
		at = a.value(name{kind: sure, separator: "="}, len(field))
	} else if last == blockNext && indent > 0 && !strings.Contains(strings.TrimSpace(a.line), ":") {
		if end := a.value(name{kind: possible, separator: " "}, indent); strings.TrimSpace(a.line[end:]) == "" && len(a.spans) > 0 {
			return blockNext
		}
		a.spans = nil
	}
	for ; at < len(a.line); at++ {
		end := wordEnd(a.line, at, "_.-")
		n := name{text: a.line[at:end], before: a.line[max(0, at-lookahead):at]}
		if at = end; len(n.text) < len("pwd") || len(n.text) > lookahead || n.text[0] != '-' && !mayHaveValue(a.ahead(end)) {
			continue
		}
		switch n.kind = kindOf(n.text); {
		case n.kind == ordinary:
		case blockStart.MatchString(a.ahead(end)):
			return blockNext
		case n.kind >= likely && strings.Trim(a.ahead(end), "\"', \r\n") == "" && nameField.MatchString(n.before):
			return valueNext
		default:
			at = max(end, a.afterName(n, end)-1)
		}
	}
	return nothing
}

// mayHaveValue spares most words of a line the test of whether they are secret-like names.
func mayHaveValue(after string) bool {
	after = strings.TrimLeft(after, " \t")
	return after == "" || strings.IndexByte("=:\"'\\]>,-(\r\nvV", after[0]) >= 0 || wordEnd(after, 0, "/+") >= shortestAfterSpace
}

func (a *assignments) ahead(at int) string { return a.line[at:min(len(a.line), at+lookahead)] }

// afterName reads what follows a name, and returns where it ends.
func (a *assignments) afterName(n name, at int) int {
	rest, isFlag := a.ahead(at), strings.HasPrefix(n.text, "-")
	if field := valueField.FindString(rest); field != "" && nameField.MatchString(n.before) {
		n.separator = "="
		return a.value(n, at+len(field))
	}
	if n.separator = separator.FindString(rest); n.separator != "" {
		if strings.HasPrefix(rest[len(n.separator):], n.separator[len(n.separator)-1:]) { // "==" or "::"
			return at
		}
		return a.value(n, at+len(n.separator))
	}
	switch comma := listComma.FindString(rest); {
	case strings.HasPrefix(rest, "(") && isUpper(n.text[0]): // a constructor, such as BasicAuth("ann", "x")
		n.kind, n.separator = possible, " "
		return a.value(n, at)
	case !isFlag && n.kind >= likely && n.kind <= sure && !isPlainWord(n.text) && afterSpace.MatchString(rest):
		n.kind, n.separator = possible, " "
		return a.value(n, at+len(rest)-len(strings.TrimLeft(rest, ", ")))
	case comma != "":
		n.isListItem = !isFlag
		return a.value(n, at+len(comma))
	case isFlag && (strings.HasPrefix(rest, " ") || strings.HasPrefix(rest, ", ")):
		n.separator = " "
		return a.value(n, at+len(rest)-len(strings.TrimLeft(rest, ", ")))
	case strings.HasPrefix(rest, ">") && strings.Contains(n.before[max(0, len(n.before)-12):], "<"):
		if text, ok := strings.CutPrefix(rest, "><![CDATA["); ok && strings.Contains(text, "]]>") {
			return a.add(n, span{at + len(rest) - len(text), at + strings.Index(rest, "]]>")})
		}
		if end := at + strings.IndexByte(a.line[at:], '<'); end > at && strings.HasPrefix(a.line[end:], "</") {
			return a.add(n, span{at + 1, end})
		}
	}
	return at
}

// value reads a string or a word, or a list of strings, and returns where it ends.
func (a *assignments) value(n name, at int) int {
	start, isList := at, false
	for range 4 {
		if strings.HasPrefix(a.line[start:], maskStart) {
			break
		}
		opening := wrapper.FindString(a.ahead(start))
		start, isList = start+len(opening), isList || strings.ContainsAny(opening, "([{")
	}
	text, end, ok := a.quoted(start)
	switch {
	case ok && n.isListItem && !a.isPair(n, text, end), ok && strings.HasPrefix(n.text, "-") && strings.HasPrefix(a.line[text.start:], "-"):
		return at
	case !ok && n.isListItem:
		return at
	case ok && text.end-text.start == 1 && repetition.MatchString(a.ahead(end)):
		return end
	case ok && strings.EqualFold(n.text, "token") && prose.MatchString(n.before) && !looksRandom(a.line[text.start:text.end]): // as in "Unexpected token: '}'"
		return end
	case !ok && strings.HasSuffix(a.line[at:start], "[") && !strings.Contains(n.separator, " "): // Go's and Java's lists have no quotes
		return a.bare(n, start)
	case !ok:
		return a.bare(n, at)
	}
	for ok {
		rest := a.ahead(end)
		if isKey := isList && separator.MatchString(rest); !isKey {
			a.add(n, text)
		}
		gap := len(rest) - len(strings.TrimLeft(rest, ",:=> b"))
		if at = end; !isList || gap == 0 {
			break
		}
		text, end, ok = a.quoted(end + gap)
	}
	return at
}

// isPair tells a name with its value from two items of a list of names.
func (a *assignments) isPair(n name, value span, end int) bool {
	text, opening := a.line[value.start:value.end], strings.TrimRight(n.before, `"'\b`)
	if n.kind >= authorization || looksRandom(text) {
		return true
	}
	isEnclosed := strings.HasSuffix(opening, "(") || strings.HasSuffix(opening, "{") || strings.HasSuffix(opening, "[") && n.text != strings.ToLower(n.text)
	return isEnclosed && end < len(a.line) && strings.IndexByte(")]}", a.line[end]) >= 0
}

// quoted reads a string, which may be inside another one. One that is cut off ends with the line.
func (a *assignments) quoted(at int) (text span, end int, ok bool) {
	start := at + len(a.ahead(at)) - len(strings.TrimLeft(a.ahead(at), `\`))
	if start == len(a.line) || !strings.Contains("\"'`", a.line[start:start+1]) {
		return span{}, at, false
	}
	quote := a.line[at : start+1]
	for end = start + 1; end < len(a.line) && a.line[end] != '\n'; end++ {
		if strings.HasPrefix(a.line[end:], quote) {
			return span{start + 1, end}, end + len(quote), true
		} else if a.line[end] == '\\' && len(quote) == 1 && end+1 < len(a.line) {
			end++
		}
	}
	// The quote may be the end of a string that the name is in.
	return span{start + 1, end}, end, end > start+1 && isAlphanumeric(a.line[start+1])
}

// add notes a value, or the part of a header that is secret, and returns its end.
func (a *assignments) add(n name, s span) int {
	text := a.line[s.start:s.end]
	if lead := headerLead[n.kind]; lead != nil {
		s.start += len(lead.FindString(text))
		text = a.line[s.start:s.end]
	}
	if !isOrdinary(text, n.kind) && (n.kind > possible && !a.onlyRandom || looksRandom(text)) {
		a.spans = append(a.spans, s)
	}
	return s.end
}

// headerLead matches what is kept of a header's value: a scheme, or the first cookie's name.
var headerLead = map[nameKind]*lazy.Regexp{
	authorization: lazy.Compile(`^[A-Za-z][\w-]{0,30} +`),
	cookie:        lazy.Compile(`^[\w.-]+=`),
}
