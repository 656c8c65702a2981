package cli

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/lazy"
	"github.com/inquest-ci/inquest/internal/repo/runner"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/audit"
	"github.com/inquest-ci/inquest/internal/wire/settings"
)

func quarantineCommand(c *console.Console) *cobra.Command {
	return listGroup("quarantine", "Keep a list of flaky tests, for runners without the gate and for overrides",
		func() *cobra.Command { return quarantineListCommand(c) }, syncCommand(c), addCommand(c), releaseCommand(c), exportCommand(c))
}

func quarantineListCommand(c *console.Console) *cobra.Command {
	return &cobra.Command{
		Use:     "list",
		Short:   "List the quarantined tests",
		Example: "  inquest quarantine list",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			var uncovered map[string]string
			return show(cmd, c, func(api *client.Client) (list settings.Quarantine, err error) {
				if list, err = api.Quarantine(cmd.Context()); err != nil {
					return list, err
				}
				if uncovered, err = api.Uncovered(cmd.Context(), list); errors.Is(err, flake.ErrForbidden) { // a token that only uploads may still see the list
					err = nil
				}
				return list, err
			}, func(p *console.Page, list settings.Quarantine) { drawQuarantine(p, list, uncovered) })
		},
	}
}

func drawQuarantine(p *console.Page, q settings.Quarantine, uncovered map[string]string) {
	if len(q.Tests) == 0 {
		p.Line(0, console.Plain.Text("No test is in quarantine. To admit the proven flakes: "), console.Name.Text("inquest quarantine sync"))
		return
	}
	p.Heading(console.Plain.Sprintf("QUARANTINED (%d)", len(q.Tests)))
	for _, t := range q.Tests {
		how := fmt.Sprintf("  synced by %s on %s", t.AddedBy, t.AddedAt.Format(time.DateOnly))
		if t.ExpiresAt != nil {
			how = fmt.Sprintf("  added by %s until %s", t.AddedBy, flake.FormatTime(*t.ExpiresAt))
		}
		p.Line(1, console.Name.Text(t.String()), console.Dim.Text(how))
		if p.Line(2, console.Plain.Text(t.Why)); uncovered[t.ID] != "" {
			p.Line(2, console.Red.Text(uncovered[t.ID]))
		}
	}
}

func syncCommand(c *console.Console) *cobra.Command {
	var dryRun bool
	cmd := &cobra.Command{
		Use:     "sync",
		Short:   "Admit proven flakes, evict those that have broken, and release those that have stopped",
		Example: "  inquest quarantine sync --dry-run",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return show(cmd, c, func(api *client.Client) (settings.QuarantineSync, error) {
				sync, err := api.SyncQuarantine(cmd.Context(), dryRun)
				for _, change := range sync.Changes {
					if change.Action == audit.Evict && !dryRun {
						c.Warn(fmt.Sprintf("EVICTED from quarantine, so its failures count again: %s. %s", change.Test, change.Why))
					}
				}
				return sync, err
			}, drawSync)
		},
	}
	cmd.Flags().BoolVar(&dryRun, "dry-run", false, "say what would change, and change nothing")
	return cmd
}

func drawSync(p *console.Page, sync settings.QuarantineSync) {
	verbs := map[audit.Action]console.Span{
		audit.Evict: console.Red.Text("EVICT"), audit.Expire: console.Dim.Text("expire"), audit.Release: console.Green.Text("release"), audit.Admit: console.Yellow.Text("admit"),
	}
	for _, change := range sync.Changes {
		p.Line(1, verbs[change.Action], console.Plain.Text("  "), console.Name.Text(change.String()))
		p.Line(2, console.Plain.Text(change.Why))
	}
	switch {
	case len(sync.Changes) == 0:
		p.Line(0, console.Plain.Text("The quarantine is up to date."))
	case sync.DryRun:
		p.Line(0, console.Bold.Sprintf("Would make %s. Nothing was changed.", flake.Plural(len(sync.Changes), "change")))
	default:
		p.Line(0, console.Bold.Sprintf("Made %s.", flake.Plural(len(sync.Changes), "change")))
	}
}

func addCommand(c *console.Console) *cobra.Command {
	var req settings.QuarantineRequest
	var expires string
	cmd := &cobra.Command{
		Use:     "add TEST --reason TEXT --expires WHEN",
		Short:   "Let the gate excuse a test for a time, unless it is lastingly broken",
		Example: `  inquest quarantine add test_upload --reason "the sandbox is being moved" --expires 14d`,
		Args:    oneArgument("the test's name or id"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if req.ExpiresAt, err = parseExpiry(expires, time.Now()); err != nil || req.Reason == "" {
				return errors.Join(err, needReason(req.Reason))
			}
			req.Test = args[0]
			return show(cmd, c, func(api *client.Client) (audit.AuditEntry, error) { return api.AddToQuarantine(cmd.Context(), req) }, drawChange)
		},
	}
	bindReason(cmd, &req.Reason)
	cmd.Flags().StringVar(&expires, "expires", "", "`when` it ends: a date, or a span such as 12h, 14d or 2w")
	return cmd
}

var span = lazy.Compile(`^(\d{1,4})([hdw])$`)

func parseExpiry(text string, now time.Time) (expiry time.Time, err error) {
	if match := span.FindStringSubmatch(text); match != nil {
		n, _ := strconv.Atoi(match[1]) // it is digits
		return now.Add(time.Duration(n*map[string]int{"h": 1, "d": 24, "w": 7 * 24}[match[2]]) * time.Hour), nil
	}
	if (console.TimeFlag{Time: &expiry, EndOfDay: true}).Set(text) != nil {
		err = fmt.Errorf("--expires is %q: say when it ends, as a date such as 2026-01-31, or in hours, days or weeks, such as 14d", text)
	}
	return expiry, err
}

func releaseCommand(c *console.Console) *cobra.Command {
	var req settings.ReleaseRequest
	cmd := &cobra.Command{
		Use:     "release TEST --reason TEXT",
		Short:   "Take a test out of quarantine; sync admits it again only if it flakes again",
		Example: `  inquest quarantine release test_upload --reason "waits for the port now"`,
		Args:    oneArgument("the test's name or id"),
		PreRunE: func(*cobra.Command, []string) error { return needReason(req.Reason) },
		RunE: func(cmd *cobra.Command, args []string) error {
			req.Test = args[0]
			return show(cmd, c, func(api *client.Client) (audit.AuditEntry, error) { return api.Release(cmd.Context(), req) }, drawChange)
		},
	}
	bindReason(cmd, &req.Reason)
	return cmd
}

func exportCommand(c *console.Console) *cobra.Command {
	var suite, component string
	var names []string
	var described strings.Builder
	for _, export := range runner.Exports() {
		names = append(names, export.Name)
		fmt.Fprintf(&described, "  %-9s %s\n", export.Name, export.About)
	}
	forms := "the form: " + strings.Join(names, ", ") + " or json"
	cmd := &cobra.Command{
		Use:   "export pytest|conftest|go|jest|json",
		Short: "Write the list in a form that a test runner takes",
		Long: `Write the list in a form that a test runner takes. An export matches exactly the
listed tests, or is refused.

` + described.String() + "  json      the list itself",
		Example: `  inquest quarantine export conftest --out quarantine.py && python -m pytest -p quarantine
  skip=$(inquest quarantine export go) && go test -skip "$skip" ./...`,
		ValidArgs: append(names, "json"),
		Args:      oneArgument(forms),
		RunE: func(cmd *cobra.Command, args []string) error {
			return c.WithClient(cmd.Context(), func(api *client.Client) error {
				list, err := api.Quarantine(cmd.Context())
				if err != nil {
					return err
				}
				list.Tests = narrow(list.Tests, suite, component)
				if args[0] == "json" {
					return c.ShowJSON(list)
				}
				i := slices.Index(names, args[0])
				if i < 0 {
					return fmt.Errorf("there is no export for %q: give %s", args[0], forms)
				}
				text, err := runner.Exports()[i].Write(list.Tests)
				if err != nil {
					return err
				}
				return c.Write([]byte(text))
			})
		},
	}
	cmd.Flags().StringVar(&suite, "suite", "", "only for a run of this `suite`, such as one Go package; * stands for any text")
	cmd.Flags().StringVar(&component, "component", "", "only for a run of this `component`")
	return cmd
}

// narrow keeps the tests, and their namesakes, that a run of some suites has.
func narrow(list []flake.Quarantined, suite, component string) []flake.Quarantined {
	outside := func(t flake.Test) bool {
		return suite != "" && !flake.Wildcard(suite, t.Suite) || component != "" && t.Component != component
	}
	for i := range list {
		list[i].Namesakes = slices.DeleteFunc(list[i].Namesakes, outside)
	}
	return slices.DeleteFunc(list, func(q flake.Quarantined) bool { return outside(q.Test) })
}
