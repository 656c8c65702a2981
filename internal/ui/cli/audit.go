package cli

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
	"github.com/inquest-ci/inquest/internal/wire/audit"
)

func auditCommand(c *console.Console) *cobra.Command {
	return pagedCommand(c, "audit", "List who changed the quarantine, the record or the policy, and why", (*client.Client).Audit, drawAudit)
}

func drawAudit(p *console.Page, entries []audit.AuditEntry) {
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
func drawChange(p *console.Page, e audit.AuditEntry) {
	done := map[audit.Action]string{
		audit.Add: "Quarantined ", audit.Release: "Released ", audit.AliasTest: "Joined the histories: ", audit.UnaliasTest: "Parted the histories: ",
		audit.ExcludeRun: "Excluded run ", audit.IncludeRun: "Restored run ",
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
