package ci

import (
	"errors"
	"io"
	"os"
	"sync"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/logic/secret"
	"github.com/inquest-ci/inquest/internal/ui/cli/console"
)

// masking has the job's own secrets, which the server could not know for what they are.
var masking = sync.OnceValue(func() formats.Masking { return formats.Masking{Values: secret.ValuesOf(os.Environ())} })

// files returns the reports to send. If the job has secrets, they are read here first, and masked copies are sent.
func (r *reports) files(c *console.Console, watch func(io.ReadCloser) io.ReadCloser) ([]client.File, error) {
	files := make([]client.File, len(r.paths))
	for i, path := range r.paths {
		files[i] = client.File{Name: DisplayName(path), Open: func() (io.ReadCloser, error) {
			file, err := Open(c, r.source(path))
			return watch(file), err
		}}
	}
	if !masking().Values.Any() {
		return files, nil
	}

	batch := formats.Batch{Masking: masking()}
	for _, f := range files {
		file, err := f.Open()
		if err != nil {
			return nil, err
		}
		if err := errors.Join(batch.Read(f.Name, file), file.Close()); err != nil {
			return nil, err
		}
	}
	copies, warnings := batch.Copies()
	c.Warn(warnings...)
	files = files[:0]
	for _, kept := range copies {
		files = append(files, client.File{Name: kept.Name, Open: func() (io.ReadCloser, error) { return formats.OpenCopy(kept) }})
	}
	return files, nil
}
