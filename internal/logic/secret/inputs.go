package secret

import (
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/lazy"
)

const inputStart = "<input"

var (
	inputTag       = lazy.Compile(inputStart + `\b[^>]*`)
	inputAttribute = lazy.Compile(`\s(type|name|id|value)=` + quoted)
)

// inputValues finds the values of a page's password fields, and of text fields with a secret-like name.
func inputValues(line string) (spans []span) {
	if !strings.Contains(line, inputStart) {
		return nil
	}
	for _, tag := range inputTag.FindAllStringIndex(line, -1) {
		text := line[tag[0]:tag[1]]
		found := map[string]span{}
		for _, match := range inputAttribute.FindAllStringSubmatchIndex(text, -1) {
			found[text[match[2]:match[3]]] = lastGroup(match)
		}
		attribute := func(name string) string { return text[found[name].start:found[name].end] }
		isNamed := slices.Contains([]string{"", "text", "hidden"}, attribute("type")) && (IsName(attribute("name")) || IsName(attribute("id")))
		if value, ok := found["value"]; ok && (attribute("type") == "password" || isNamed) {
			spans = append(spans, span{tag[0] + value.start, tag[0] + value.end})
		}
	}
	return spans
}
