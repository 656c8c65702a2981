package secret

import (
	"cmp"
	"encoding/base64"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// Values are the secrets that a job has in its environment. The zero value has none.
type Values struct{ replacer *strings.Replacer }

// ValuesOf takes the values of secret-named variables, and the passwords in any variable's URL.
func ValuesOf(environ []string) Values {
	masks := map[string]string{}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		var secrets []string
		if address, err := url.Parse(value); err == nil && address.Host != "" {
			password, _ := address.User.Password()
			secrets = []string{password}
		}
		if IsName(name) || secretURL.MatchString(name) {
			secrets = append(secrets, strings.Split(value, "\n")...)
		}
		for _, secret := range secrets {
			if secret = strings.TrimSpace(secret); isWorthMasking(secret) {
				for _, spelling := range spellings(secret) {
					masks[spelling] = tagged(secret)
				}
			}
		}
	}
	if len(masks) == 0 {
		return Values{}
	}
	var pairs []string
	for _, spelling := range slices.SortedFunc(maps.Keys(masks), func(a, b string) int { return cmp.Or(len(b)-len(a), strings.Compare(a, b)) }) {
		pairs = append(pairs, spelling, masks[spelling])
	}
	return Values{strings.NewReplacer(pairs...)}
}

var (
	secretURL = regexp.MustCompile(`(?i)webhook(?:_url)?$|(?:^|_)(?:dsn|pat)$`)
	// ordinaryValue matches what tests may well print for other reasons, such as the password "postgres".
	ordinaryValue = regexp.MustCompile(`^(?:.{0,5}|[A-Za-z][a-z]{0,8}|[A-Z]{1,9}|[\d.]{1,7}|-----.*)$`)
)

func isWorthMasking(value string) bool {
	return !ordinaryValue.MatchString(value) && !pathLike.MatchString(value)
}

// spellings are the ways in which a program may print a secret: escaped, encoded, or with its middle cut out.
func spellings(secret string) []string {
	const fewestKept, mostKept = 8, 64
	quoted := strconv.Quote(secret)
	all := []string{
		secret, url.QueryEscape(secret), url.PathEscape(secret), quoted[1 : len(quoted)-1], strings.ReplaceAll(secret, `\`, `\\`),
		base64.RawStdEncoding.EncodeToString([]byte(secret)),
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
func (v Values) Any() bool { return v.replacer != nil }

// Mask masks the secrets wherever they stand, as MaskName would.
func (v Values) Mask(text string) string {
	if v.replacer == nil {
		return text
	}
	return v.replacer.Replace(text)
}
