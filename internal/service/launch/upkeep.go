package launch

// UpkeepWorkflow takes an UpkeepRequest and returns an UpkeepResult. Schedules start
// it, and so can an operator.
const UpkeepWorkflow = "Upkeep"

// The jobs of upkeep. Each covers every project.
const (
	SyncQuarantine = "sync_quarantine"
	ApplyRetention = "apply_retention"
	ExportVerdicts = "export_verdicts"
	SendReviews    = "send_reviews"
)

// UpkeepRequest is the input of the Upkeep workflow.
type UpkeepRequest struct {
	Job string `json:"job"`
	// Again has ExportVerdicts also send what it has sent before.
	Again bool `json:"again,omitempty"`
}

// UpkeepResult is what the Upkeep workflow returns.
type UpkeepResult struct {
	// Summary says in plain words what was done.
	Summary string `json:"summary"`
}
