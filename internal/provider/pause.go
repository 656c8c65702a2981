package provider

import (
	"context"
	"time"
)

// Pause waits for a while. If ctx ends first, it returns why.
func Pause(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(length):
		return nil
	}
}
