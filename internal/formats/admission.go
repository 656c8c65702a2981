package formats

import "context"

// LargeBytes is the unpacked size from which reading an upload may take much memory.
const LargeBytes = 4 << 20

type admissionKey struct{}

// WithAdmission has a reader call admit, which may wait, before it goes past LargeBytes.
func WithAdmission(ctx context.Context, admit func(context.Context) error) context.Context {
	return context.WithValue(ctx, admissionKey{}, admit)
}

// AdmissionOf returns that call, or nil.
func AdmissionOf(ctx context.Context) func() error {
	admit, ok := ctx.Value(admissionKey{}).(func(context.Context) error)
	if !ok {
		return nil
	}
	return func() error { return admit(ctx) }
}
