package settings

import (
	"fmt"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
)

// The providers that an AI policy can allow.
const (
	Gemini     = "gemini"
	OpenAI     = "openai"
	Agent      = "agent"
	SerpAPI    = "serpapi"
	Browse     = "browse" // Browserbase, or plain HTTPS
	TabPFN     = "tabpfn"
	ElevenLabs = "elevenlabs"
)

// Providers lists them all.
func Providers() []string {
	return []string{Gemini, OpenAI, Agent, SerpAPI, Browse, TabPFN, ElevenLabs}
}

// TextProviders lists those that have a use for a failure's text.
func TextProviders() []string { return []string{Gemini, OpenAI, Agent, SerpAPI} }

// AIPolicy is what an org lets leave Inquest, and for where.
type AIPolicy struct {
	Enabled       bool     `json:"enabled" required:"false" doc:"While this is false, no provider is called."`
	Providers     []string `json:"providers" required:"false" doc:"Those that may be called; at first, all."`
	FailureText   []string `json:"failure_text" required:"false" doc:"Those that may be sent a failure's error and output, secrets masked; at first, none. The others get at most names, counts and dates."`
	DailySearches int      `json:"daily_searches" required:"false" minimum:"0" doc:"The most searches that the org pays for in a UTC day; at first, 50."`
	BrowseHosts   []string `json:"browse_hosts" required:"false" maxItems:"200" doc:"The exact hosts whose pages may be captured."`
}

// DefaultAIPolicy is an org's until someone changes it.
func DefaultAIPolicy() AIPolicy {
	return AIPolicy{
		Providers: Providers(), FailureText: []string{}, DailySearches: 50,
		BrowseHosts: []string{"github.com", "stackoverflow.com", "docs.pytest.org", "docs.python.org", "go.dev", "pkg.go.dev", "jestjs.io"},
	}
}

// Allows reports whether a provider may be called.
func (p AIPolicy) Allows(provider string) bool {
	return p.Enabled && slices.Contains(p.Providers, provider)
}

// SharesText reports whether a provider may be sent a failure's text.
func (p AIPolicy) SharesText(provider string) bool {
	return p.Allows(provider) && slices.Contains(p.FailureText, provider)
}

// Check refuses a policy that names something unknown.
func (p AIPolicy) Check() error {
	for _, name := range p.Providers {
		if !slices.Contains(Providers(), name) {
			return flake.Errorf(flake.ErrInvalid, "there is no provider %q: choose from %s", name, strings.Join(Providers(), ", "))
		}
	}
	for _, name := range p.FailureText {
		if !slices.Contains(TextProviders(), name) {
			return flake.Errorf(flake.ErrInvalid, "%q is not a provider that takes failure text: choose from %s", name, strings.Join(TextProviders(), ", "))
		}
	}
	for _, host := range p.BrowseHosts {
		if !IsPublicHost(host) || host != strings.ToLower(host) {
			return flake.Errorf(flake.ErrInvalid, "%q is not a public host's name: write it in lower case, like docs.python.org, with no scheme, port or wildcard", host)
		}
	}
	return nil
}

func (p AIPolicy) String() string {
	if !p.Enabled {
		return "off"
	}
	return fmt.Sprintf("on for %v, failure text to %v, %d searches a day, pages from %v", p.Providers, p.FailureText, p.DailySearches, p.BrowseHosts)
}

var (
	hostName    = lazy.Compile(`^(?i:[a-z0-9][a-z0-9-]{0,62}\.){1,10}(?i:[a-z][a-z0-9-]{1,62})$`)
	privateZone = lazy.Compile(`(?i)\.(?:localhost|local|internal|lan|home|corp|arpa)$`)
)

// IsPublicHost reports whether a text is a host's name, and not an address or a
// name that only a private network has.
func IsPublicHost(host string) bool {
	return hostName.MatchString(host) && !privateZone.MatchString(host)
}

// ProviderState says whether an outside service is used.
type ProviderState struct {
	Name       string `json:"name"`
	Variables  string `json:"variables" doc:"What configures it."`
	Configured bool   `json:"configured" doc:"In the process that answers. A cluster's workers have their own variables."`
	Policy     string `json:"policy,omitempty" doc:"Its name in an AI policy, if one governs it."`
	On         bool   `json:"on" doc:"It is configured, and the org's AI policy does not forbid it."`
}
