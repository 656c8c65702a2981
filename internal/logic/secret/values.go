package secret

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"html"
	"maps"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

// Values are the secrets that a job has in its environment. The zero value has none.
type Values struct {
	all *strings.Replacer
	// random leaves out values such as test_password, which may well be part of a test's own name.
	random *strings.Replacer
}

// ValuesOf takes the values of secret-named variables, and any secret within another, as in a URL or a connection string.
func ValuesOf(environ []string) Values {
	secretOf := map[string]string{} // by its spellings
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		var secrets []string
		if address, err := url.Parse(value); err == nil && address.Host != "" {
			password, _ := address.User.Password()
			secrets = []string{password}
		}
		(&Stream{onlyRandom: true}).maskLine(value, func(inside string) string { secrets = append(secrets, inside); return Masked })
		if IsName(name) || secretURL.MatchString(name) {
			secrets = append(secrets, strings.Split(value, "\n")...)
		}
		for _, secret := range secrets {
			if secret = strings.TrimSpace(secret); isWorthMasking(secret) {
				for _, spelling := range spellings(secret) {
					secretOf[spelling] = secret
				}
			}
		}
	}
	if len(secretOf) == 0 {
		return Values{}
	}
	var all, random []string
	for _, spelling := range slices.SortedFunc(maps.Keys(secretOf), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }) {
		if all = append(all, spelling, tagged(secretOf[spelling])); !identifier.MatchString(secretOf[spelling]) || looksRandom(secretOf[spelling]) {
			random = append(random, spelling, tagged(secretOf[spelling]))
		}
	}
	return Values{strings.NewReplacer(all...), strings.NewReplacer(random...)}
}

var (
	secretURL = lazy.Compile(`(?i)webhook(?:_url)?$|(?:^|_)(?:dsn|pat)$`)
	// ordinaryValue matches what tests may well print for other reasons, such as the password "postgres".
	ordinaryValue = lazy.Compile(`^(?:.{0,5}|[A-Za-z][a-z]{0,8}|[A-Z]{1,9}|[\d.]{1,7}|-----.*)$`)
)

func isWorthMasking(value string) bool {
	return !ordinaryValue.MatchString(value) && !pathLike.MatchString(value)
}

// spellings are the ways in which a program may print a secret: escaped, encoded, or with its middle cut out.
func spellings(secret string) []string {
	const fewestKept, mostKept = 8, 64
	inner := func(quoted string) string { return quoted[1 : len(quoted)-1] }
	inJSON, _ := json.Marshal(secret) // a string cannot fail
	all := []string{
		secret, url.QueryEscape(secret), url.PathEscape(secret), strings.ReplaceAll(url.QueryEscape(secret), "%2F", "/"), html.EscapeString(secret),
		inner(strconv.Quote(secret)), inner(strconv.QuoteToASCII(secret)), inner(string(inJSON)), strings.ReplaceAll(secret, `\`, `\\`), strings.ReplaceAll(secret, "/", `\/`),
		base64.RawStdEncoding.EncodeToString([]byte(secret)),
	}
	for skipped := range 3 { // within a longer text, its whole groups of three bytes are encoded alike
		if groups := secret[skipped:]; len(groups) >= fewestKept {
			all = append(all, base64.RawStdEncoding.EncodeToString([]byte(groups[:len(groups)/3*3])))
		}
	}
	for n := fewestKept; n < min(len(secret), mostKept); n++ {
		all = append(all, secret[:n]+"...", secret[:n]+"…", "..."+secret[len(secret)-n:])
		for end := n - 2; end <= min(n+2, len(secret)); end++ {
			all = append(all, secret[:n]+"..."+secret[len(secret)-end:])
		}
	}
	return all
}

// Any reports whether there is a secret to mask.
func (v Values) Any() bool { return v.all != nil }

// Mask masks the secrets wherever they stand in a text.
func (v Values) Mask(text string) string {
	if !v.Any() {
		return text
	}
	return v.all.Replace(text)
}

// MaskName masks them in a test's name, and then any others, as the function MaskName does.
func (v Values) MaskName(name string) string {
	if v.Any() {
		name = v.random.Replace(name)
	}
	return MaskName(name)
}
