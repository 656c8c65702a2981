package secret

import (
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/BurntSushi/toml"
	"github.com/zricethezav/gitleaks/v8/config"

	"github.com/inquest-ci/inquest/internal/lazy"
)

// shape is a kind of token, as Gitleaks's rules describe one.
type shape struct {
	ID, Regex string
	Keywords  []string
	Entropy   float64

	pattern *lazy.Regexp
}

// ownShapes add Inquest's tokens, and common ones of any length, since runners cut long strings.
var ownShapes = []shape{
	{Keywords: []string{"inq_"}, Regex: `inq_[A-Z2-7]{26,}`},
	{Keywords: []string{"eyj"}, Regex: `eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`},
	{Keywords: strings.Fields("ghp_ gho_ ghu_ ghs_ ghr_ github_pat_ glpat-"), Regex: `gh[pousr]_[A-Za-z0-9]{12,}|github_pat_\w{20,}|glpat-[\w-]{16,}`},
	{Keywords: strings.Fields("npm_ pypi- hf_"), Regex: `npm_[A-Za-z0-9]{30,}|pypi-[\w-]{40,}|hf_[A-Za-z0-9]{30,}`},
	{Keywords: strings.Fields("akia asia aiza ya29."), Regex: `(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30,}|ya29\.[\w-]{20,}`},
	{Keywords: strings.Fields("xox sk- sg."), Regex: `\b(?:xox[a-z]-[\w-]{10,}|sk-[\w-]{20,}|SG\.[\w-]{16,}\.[\w-]{16,})`},
	{Keywords: strings.Fields("k_live_ k_test_ whsec_"), Regex: `\b(?:[sr]k_(?:live|test)|whsec)_\w{10,}`},
}

type keyword struct {
	text  string
	shape *shape
}

// keywords has the words that start tokens, by their first two bytes. Gitleaks's rules that
// go by a nearby name are left out: they would mask code, and assignments finds those secrets.
var keywords = sync.OnceValue(func() map[[2]byte][]keyword {
	var gitleaks struct{ Rules []shape }
	if _, err := toml.Decode(config.DefaultConfig, &gitleaks); err != nil {
		panic(err) // it is embedded, and every test reads it
	}
	byStart := map[[2]byte][]keyword{}
	for _, s := range slices.Concat(ownShapes, gitleaks.Rules) {
		if s.Regex == "" || strings.Contains(s.Regex, `[\w.-]{0,50}`) {
			continue
		}
		s.pattern = lazy.Compile(s.Regex)
		for _, text := range s.Keywords {
			if start := [2]byte([]byte(text + " ")); text != "s." { // too many names end so
				byStart[start] = append(byStart[start], keyword{text, &s})
			}
		}
	}
	return byStart
})

// findByShape tries each long word of a line that could be a token.
func findByShape(line string) (spans []span) {
	const shortestToken = 16
	for at := 0; at < len(line); at++ {
		end := wordEnd(line, at, "_-.+/=~")
		if word := line[at:end]; len(word) >= shortestToken && hasRandomRun(word) {
			for _, s := range shapesIn(word) {
				spans = append(spans, s.find(word, at)...)
			}
		}
		at = end
	}
	return spans
}

// hasRandomRun spares class names and paths the rules: it looks for a long run of letters
// and digits that has both, or has few letters in a row in lower case, or very many.
func hasRandomRun(word string) bool {
	for at := 0; at < len(word); at++ {
		end := wordEnd(word, at, "")
		digits, small := 0, 0
		for _, c := range []byte(word[at:end]) {
			if isDigit(c) {
				digits++
			} else if isLower(c) {
				small++
			}
		}
		if n := end - at; n >= shortestRun && (digits > 0 || 4*small < 3*n || small == n && n >= 2*shortestRun) {
			return true
		}
		at = end
	}
	return false
}

func shapesIn(word string) (found []*shape) {
	byStart := keywords()
	word = strings.ToLower(word)
	for i := 0; i+1 < len(word); i++ {
		for _, k := range byStart[[2]byte{word[i], word[i+1]}] {
			if strings.HasPrefix(word[i:], k.text) && !slices.Contains(found, k.shape) {
				found = append(found, k.shape)
			}
		}
	}
	return found
}

// find returns the tokens in a word that starts at an offset. Those of Gitleaks must have their keyword in them.
func (s *shape) find(word string, offset int) (spans []span) {
	for _, match := range s.pattern.FindAllStringIndex(strings.TrimRight(word, "."), -1) {
		if token := word[match[0]:match[1]]; s.ID == "" || entropy(token) > s.Entropy && containsAny(strings.ToLower(token), s.Keywords) {
			spans = append(spans, span{offset + match[0], offset + match[1]})
		}
	}
	return spans
}

// entropy is Shannon's, in bits for each byte.
func entropy(text string) (bits float64) {
	var counts [256]int
	for _, c := range []byte(text) {
		counts[c]++
	}
	for _, n := range counts {
		if share := float64(n) / float64(len(text)); n > 0 {
			bits -= share * math.Log2(share)
		}
	}
	return bits
}
