package secret

import (
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

// nameKind says how surely a name's value is a secret.
type nameKind int

const (
	ordinary nameKind = iota
	// possible names hold a secret if the value looks random.
	possible
	// likely names are also words of ordinary code, such as a parser's "token".
	likely
	sure
	authorization
	cookie
)

var (
	passwordWord = lazy.Compile(`pass(?:word|wd|phrase|code)s?$|^password[^l]|^(?:pwd|psw|creds?)$|(?:store|key|db|ssh)pass$|credentials?$|(?:api|access|secret|private)key$`)
	likelyWord   = lazy.Compile(`token$|secrets?$`)

	// keyKinds stand before "key" where it is a secret, and otherKeys where it is none.
	keyKinds     = strings.Fields("api access account private secret signing encryption master license auth client app service deploy ssh shared subscription hmac jwt")
	otherKeys    = strings.Fields("cache primary foreign sort partition range hash row idempotency public publishable step unique lookup object routing group message project")
	tokenIssuers = strings.Fields("github gh gitlab git azure azdo devops ado docker dockerhub jira")
	// versions end the name of one secret among several.
	versions = strings.Fields("prod production staging dev local old new value raw plain base hash confirm confirmation")
	// properties end a name that is about a secret, or is a type's, a test's or a file's.
	properties = strings.Fields(`error exception warning test tests spec file path dir url uri endpoint name type kind length len size count index limit ttl expiry
		expires expiration lifetime timeout at policy required enabled valid field header prefix stdin env var usr user username provider helper method mode sock
		py js ts jsx tsx mjs go rb rs java kt cs php c cc cpp h ex exs swift dart scala`)
)

// IsName reports whether a property or variable with this name holds a secret.
func IsName(name string) bool { return kindOf(name) >= likely }

func kindOf(name string) nameKind {
	if !containsAny(strings.ToLower(name), nameHints) || name == "PWD" || name == "PASS" {
		return ordinary
	}
	words := splitName(name)
	if len(words) == 0 {
		return ordinary
	}
	last, isVariable := words[len(words)-1], name == strings.ToUpper(name) && len(words) > 1
	switch {
	case last == "authorization":
		return authorization
	case last == "cookie" || last == "cookies":
		return cookie
	case len(words) > 1 && slices.Contains(properties, last):
		return ordinary
	}
	kind := ordinary
	for i := range words {
		k := kindOfWord(words, i, isVariable)
		if i < len(words)-1 && !isVariable && (words[0] == "test" || !slices.Contains(versions, last)) { // as in token_status
			k = min(k, possible)
		}
		kind = max(kind, k)
	}
	return kind
}

func kindOfWord(words []string, i int, isVariable bool) nameKind {
	word, before := words[i], words[max(0, i-1)]
	switch {
	case passwordWord.MatchString(word), word == "key" && slices.Contains(keyKinds, before):
		return sure
	case likelyWord.MatchString(word) && isVariable:
		return sure
	case likelyWord.MatchString(word):
		return likely
	case word == "key" && (i == 0 || slices.Contains(otherKeys, before)):
		return ordinary
	case isVariable && i > 0 && (word == "key" || word == "pass" || word == "auth"):
		return sure
	case isVariable && word == "pat" && i == len(words)-1 && slices.Contains(tokenIssuers, words[0]): // others may be patterns
		return sure
	case word == "pass" && i > 0 && i == len(words)-1 && slices.Contains([]string{"db", "user", "admin", "smtp", "proxy"}, before):
		return sure
	case slices.Contains([]string{"key", "pass", "auth", "tokens", "sessionid", "jsessionid"}, word), word == "id" && before == "session":
		return possible
	default:
		return ordinary
	}
}

// splitName returns a name's words in lower case, as in "x-apiKey2": x, api and key.
func splitName(name string) (words []string) {
	start := 0
	for i := 0; i <= len(name); i++ {
		ends := i == len(name) || !isLetter(name[i])
		starts := !ends && i > start && isUpper(name[i]) && (isLower(name[i-1]) || i+1 < len(name) && isLower(name[i+1]))
		if (ends || starts) && i > start {
			words = append(words, strings.ToLower(name[start:i]))
		}
		if starts {
			start = i
		} else if ends {
			start = i + 1
		}
	}
	return words
}
