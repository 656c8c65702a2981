package app

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"github.com/inquest-ci/inquest/internal/logic/hypothesis"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/provider/agent"
	"github.com/inquest-ci/inquest/internal/provider/browse"
	"github.com/inquest-ci/inquest/internal/provider/elevenlabs"
	"github.com/inquest-ci/inquest/internal/provider/gemini"
	"github.com/inquest-ci/inquest/internal/provider/github"
	"github.com/inquest-ci/inquest/internal/provider/openai"
	"github.com/inquest-ci/inquest/internal/provider/sentry"
	"github.com/inquest-ci/inquest/internal/provider/serpapi"
	"github.com/inquest-ci/inquest/internal/provider/tabpfn"
	"github.com/inquest-ci/inquest/internal/service/advise"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

// Probe is one provider, as doctor checks it.
type Probe struct {
	Name string
	// Policy is its name in an AI policy, if one governs it.
	Policy string
	// Variables are what configures it.
	Variables string
	// Describe, if set, says more of a provider that has passed its check.
	Describe func(context.Context) string
	// Check makes one cheap call with no project's data. It is nil if the provider is not configured.
	Check func(context.Context) error
}

// Providers returns the providers that some variables configure, and a probe for
// each that there could be. Tries is 0 for the usual number. It calls nothing.
// With an error, it still returns them, less the setting that is wrong.
func Providers(getenv func(string) string, tries uint) (p advise.Providers, probes []Probe, err error) {
	var timeout time.Duration
	if text := getenv("INQUEST_PROVIDER_TIMEOUT"); text != "" {
		if timeout, err = time.ParseDuration(text); err != nil || timeout <= 0 || timeout > advise.StageTimeout {
			timeout, err = 0, fmt.Errorf("INQUEST_PROVIDER_TIMEOUT is %q: write it like 90s or 5m, up to %s", text, advise.StageTimeout)
		}
	}
	tokens := 0
	if text := getenv("INQUEST_MODEL_CONTEXT"); text != "" {
		if tokens, _ = strconv.Atoi(text); tokens < 1 {
			tokens, err = 0, fmt.Errorf("INQUEST_MODEL_CONTEXT is %q: give a number of tokens, such as 8192", text)
		}
	}
	settingsOf := func(key, url string) provider.Settings {
		return provider.Settings{Key: getenv(key), URL: getenv(url), Timeout: timeout, Tries: tries}
	}

	search := Probe{Name: settings.SerpAPI, Policy: settings.SerpAPI, Variables: "SERPAPI_API_KEY"}
	if s := settingsOf(search.Variables, "INQUEST_SERPAPI_URL"); s.Key != "" {
		client := serpapi.New(s)
		p.Searcher, search.Check = client, client.Check
	}
	pages := Probe{Name: "browserbase", Policy: settings.Browse, Variables: "BROWSERBASE_API_KEY"}
	p.Browser = browse.NewDirect(provider.Settings{Timeout: timeout, Tries: tries})
	if s := settingsOf(pages.Variables, "INQUEST_BROWSERBASE_URL"); s.Key != "" {
		client := browse.NewBrowserbase(s)
		p.Browser, pages.Check = client, client.Check
	}
	model := Probe{Name: "model", Variables: "INQUEST_MODEL_URL, INQUEST_AGENT or GEMINI_API_KEY"}
	if p.Model = chooseModel(getenv, tokens, settingsOf); p.Model != nil {
		name, which := p.Model.Name()
		model.Name, model.Policy, model.Check = strings.TrimSuffix(name+"/"+which, "/"), name, func(ctx context.Context) error { return hypothesis.Greet(ctx, p.Model) }
	}
	if served, ok := p.Model.(*openai.Model); ok {
		model.Describe = func(ctx context.Context) string { return describeContext(served.Context(ctx)) }
	}
	rank := Probe{Name: settings.TabPFN, Policy: settings.TabPFN, Variables: "TABPFN_API_KEY"}
	if s := settingsOf(rank.Variables, "INQUEST_TABPFN_URL"); s.Key != "" {
		client := tabpfn.New(s)
		p.Ranker, rank.Check = client, client.Check
	}
	speech := Probe{Name: settings.ElevenLabs, Policy: settings.ElevenLabs, Variables: "ELEVENLABS_API_KEY"}
	if s := settingsOf(speech.Variables, "INQUEST_ELEVENLABS_URL"); s.Key != "" {
		client := elevenlabs.New(s, getenv("ELEVENLABS_VOICE_ID"))
		p.Speaker, speech.Check = client, client.Check
	}
	faults := Probe{Name: "sentry", Variables: "SENTRY_DSN"}
	if dsn := getenv(faults.Variables); dsn != "" {
		faults.Check = func(ctx context.Context) error { return checkSentry(ctx, dsn) }
	}
	probes = []Probe{search, pages, model, rank, speech, faults}
	for _, probe := range probes {
		p.Known = append(p.Known, settings.ProviderState{Name: probe.Name, Variables: probe.Variables, Policy: probe.Policy, Configured: probe.Check != nil})
	}
	return p, probes, err
}

// chooseModel prefers what was set for Inquest to a key that other programs read too.
func chooseModel(getenv func(string) string, tokens int, settingsOf func(key, url string) provider.Settings) hypothesis.Model {
	name := getenv("INQUEST_MODEL")
	if s := settingsOf("INQUEST_MODEL_KEY", "INQUEST_MODEL_URL"); s.URL != "" {
		return openai.New(s, name, tokens)
	}
	if program := getenv("INQUEST_AGENT"); program != "" {
		return agent.New(settingsOf("", ""), program, name, os.Environ())
	}
	if s := settingsOf("GEMINI_API_KEY", "INQUEST_GEMINI_URL"); s.Key != "" {
		return gemini.New(s, name)
	}
	return nil
}

func describeContext(tokens int) string {
	if tokens == 0 {
		return "its server does not say how long its context is: if that is under 60,000 tokens, set INQUEST_MODEL_CONTEXT"
	}
	return fmt.Sprintf("prompts are fitted to its context of %d tokens", tokens)
}

func checkSentry(ctx context.Context, dsn string) error {
	reporter, err := sentry.New(dsn)
	if err != nil {
		return err
	}
	defer reporter.Close()
	return reporter.Check(ctx)
}

// GitHub returns the client that some variables configure, or nil.
func GitHub(getenv func(string) string) (*github.Client, error) {
	token := cmp.Or(getenv("GITHUB_TOKEN"), getenv("GH_TOKEN"))
	if token == "" {
		return nil, nil
	}
	return github.New(provider.Settings{Key: token, URL: getenv("GITHUB_API_URL")}, getenv("GITHUB_REPOSITORY"))
}
