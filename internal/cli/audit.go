package cli

import (
	"context"
	"errors"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/cli/console"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
)

func auditCommand(c *console.Console) *cobra.Command {
	return logCommand(c, "audit", "List who changed the quarantine, the record or the policy, and why", (*client.Client).Audit)
}

// logCommand lists an audit log. Its name is all that follows inquest.
func logCommand(c *console.Console, name, short string, list func(*client.Client, context.Context, string, int) (flake.Page[flake.AuditEntry], error)) *cobra.Command {
	var limit int
	var cursor string
	cmd := &cobra.Command{
		Use:     "audit",
		Short:   short,
		Example: "  inquest " + name + " --limit 5",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return show(cmd, c, func(api *client.Client) (flake.Page[flake.AuditEntry], error) {
				return list(api, cmd.Context(), cursor, limit)
			},
				func(p *console.Page, page flake.Page[flake.AuditEntry]) { drawAudit(p, page, name) })
		},
	}
	bindPaging(cmd, &cursor, &limit)
	return cmd
}

func drawAudit(p *console.Page, page flake.Page[flake.AuditEntry], command string) {
	if len(page.Items) == 0 {
		p.Line(0, console.Plain.Text("Nothing has been changed."))
	}
	for _, e := range page.Items {
		p.Line(1, console.Dim.Text(flake.FormatTime(e.At)+"  "), console.Plain.Sprintf("%s  %s  ", e.Actor, e.Action), console.Name.Text(e.Subject))
		if e.Why != "" {
			p.Line(2, console.Plain.Text(e.Why))
		}
	}
	drawMore(p, command, page.NextCursor)
}

// drawChange confirms one change.
func drawChange(p *console.Page, e flake.AuditEntry) {
	done := map[flake.Action]string{
		flake.Add: "Quarantined ", flake.Release: "Released ", flake.AliasTest: "Joined the histories: ", flake.UnaliasTest: "Parted the histories: ",
		flake.ExcludeRun: "Excluded run ", flake.IncludeRun: "Restored run ",
	}
	p.Line(0, console.Plain.Text(done[e.Action]), console.Name.Text(e.Subject))
}

func bindReason(cmd *cobra.Command, reason *string) {
	cmd.Flags().StringVar(reason, "reason", "", "`why`, for the audit log")
}

func needReason(reason string) error {
	if reason == "" {
		return errors.New("say why with --reason: it goes in the audit log")
	}
	return nil
}

func bindPaging(cmd *cobra.Command, cursor *string, limit *int) {
	cmd.Flags().IntVar(limit, "limit", 50, "how many to list, up to 1000")
	cmd.Flags().StringVar(cursor, "cursor", "", "go on from where an earlier list ended")
}

func drawMore(p *console.Page, command, cursor string) {
	if cursor != "" {
		p.Line(0, console.Dim.Text("For older ones: "), console.Name.Text("inquest "+command+" --cursor "+cursor))
	}
}
