package cli

import (
	"context"
	"errors"
	"strings"
	"sync"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/app"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/provider"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

type checkup struct {
	OK        bool            `json:"ok"`
	Providers []providerCheck `json:"providers"`
}

type providerCheck struct {
	Name   string `json:"name"`
	Status string `json:"status"` // ok, failed or not_configured
	Detail string `json:"detail,omitempty"`
	// Allowed is whether the AI policy lets investigations call it.
	Allowed bool `json:"allowed"`
}

const checkFailed = "failed"

func doctorCommand(c *console.Console) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check each configured provider with one cheap call",
		Long: `Check each provider that this shell's variables configure, with one cheap call that
holds no project's data. It does so even while the AI policy is off, and exits 1 if
any call fails.`,
		Example: "  GEMINI_API_KEY=… inquest doctor",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			_, probes, err := app.Providers(c.Getenv, 1)
			if err != nil {
				return err
			}
			result := checkup{OK: true}
			err = show(cmd, c, func(api *client.Client) (*checkup, error) {
				policy, err := api.AIPolicy(cmd.Context())
				if err == nil {
					result.run(cmd.Context(), probes, policy)
				}
				return &result, err
			}, drawCheckup)
			if err == nil && !result.OK {
				return console.Exit(console.ExitNo)
			}
			return err
		},
	}
}

func (c *checkup) run(ctx context.Context, probes []app.Probe, policy settings.AIPolicy) {
	c.Providers = make([]providerCheck, len(probes))
	var all sync.WaitGroup
	for i, probe := range probes {
		check := &c.Providers[i]
		*check = providerCheck{Name: probe.Name, Status: investigation.NotConfigured, Detail: "set " + probe.Variables}
		if probe.Check == nil {
			continue
		}
		check.Status, check.Detail, check.Allowed = "ok", "", probe.Policy == "" || policy.Allows(probe.Policy)
		all.Go(func() {
			if err := probe.Check(ctx); err != nil {
				check.Status, check.Detail = checkFailed, inFull(err).Error()
			} else if probe.Describe != nil {
				check.Detail = probe.Describe(ctx)
			}
		})
	}
	all.Wait()
	for _, check := range c.Providers {
		c.OK = c.OK && check.Status != checkFailed
	}
}

// inFull adds the service's own words to its error, for a call that held no project's text.
func inFull(err error) error {
	if failure, ok := errors.AsType[*provider.Error](err); ok && failure.Detail != "" {
		return errors.New(failure.Error() + ". It said: " + failure.Detail)
	}
	return err
}

func drawCheckup(p *console.Page, c *checkup) {
	var rows [][]console.Span
	for _, check := range c.Providers {
		status, detail := console.Green.Text("ok"), check.Detail
		switch {
		case check.Status == checkFailed:
			status = console.Red.Text("FAILED")
		case check.Status == investigation.NotConfigured:
			status = console.Dim.Text("not configured")
		case !check.Allowed:
			detail = strings.TrimSuffix("but the AI policy does not allow it: see inquest admin ai-policy; "+detail, "; ")
		}
		rows = append(rows, []console.Span{console.Name.Text(check.Name), status, console.Plain.Text(detail)})
	}
	p.Table([]string{"Provider", "Status", "Detail"}, rows)
}
