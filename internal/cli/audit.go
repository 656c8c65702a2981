package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/cli/console"
	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
)

func auditCommand(c *console.Console) *cobra.Command {
	return pagedCommand(c, "audit", "List who changed the quarantine, the record or the policy, and why", (*client.Client).Audit, drawAudit)
}

func drawAudit(p *console.Page, entries []flake.AuditEntry) {
	if len(entries) == 0 {
		p.Line(0, console.Plain.Text("Nothing has been changed."))
	}
	for _, e := range entries {
		p.Line(1, console.Dim.Text(flake.FormatTime(e.At)+"  "), console.Plain.Sprintf("%s  %s  ", e.Actor, e.Action), console.Name.Text(e.Subject))
		if e.Why != "" {
			p.Line(2, console.Plain.Text(e.Why))
		}
	}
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
