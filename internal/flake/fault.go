package flake

// Fault is a failure of the system itself, for an error tracker. Only its kind and
// place are to be reported: the error's text may quote a test or hold a secret.
type Fault struct {
	// Cause is an error, or the value of a panic.
	Cause    any
	Panicked bool
	// Those of these that apply say where it happened.
	RequestID, Route, Workflow, Activity string
}
