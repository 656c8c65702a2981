package console

import (
	"io"
	"time"

	"github.com/schollz/progressbar/v3"
)

// Progress is a bar on standard error. It shows only on a terminal, and leaves
// nothing behind. Failing to draw it is no reason to stop, so errors are dropped.
type Progress struct{ bar *progressbar.ProgressBar }

// Progress starts a bar that is full at total. If total is -1 it only spins.
func (c *Console) Progress(label string, total int64) Progress {
	if !c.isTerminal(c.Err) {
		return Progress{}
	}
	if total >= 0 {
		total++ // the bar would vanish when full, while the work may go on
	}
	return Progress{progressbar.NewOptions64(total,
		progressbar.OptionSetWriter(c.Err),
		progressbar.OptionSetDescription(label),
		progressbar.OptionSetWidth(30),
		progressbar.OptionSetPredictTime(false),
		progressbar.OptionThrottle(50*time.Millisecond),
		progressbar.OptionSetRenderBlankState(true),
		progressbar.OptionUseANSICodes(true),
		progressbar.OptionClearOnFinish(),
	)}
}

// Set moves the bar and changes its label.
func (p Progress) Set(done int, label string) {
	if p.bar != nil {
		p.bar.Describe(label)
		_ = p.bar.Set(done)
	}
}

// Reader moves the bar by each byte read from r.
func (p Progress) Reader(r io.ReadCloser) io.ReadCloser {
	return progressReader{r, p}
}

type progressReader struct {
	io.ReadCloser
	progress Progress
}

func (r progressReader) Read(b []byte) (int, error) {
	n, err := r.ReadCloser.Read(b)
	if bar := r.progress.bar; bar != nil {
		_ = bar.Add(n)
	}
	return n, err
}

// Done removes the bar.
func (p Progress) Done() {
	if p.bar != nil {
		_ = p.bar.Finish()
	}
}
