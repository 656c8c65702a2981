package watch

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/inquest-ci/inquest/internal/client"
	"github.com/inquest-ci/inquest/internal/client/feed"
	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/formats"
	"github.com/inquest-ci/inquest/internal/provider"
)

// outbox keeps reports until the server has them. Each is a folder named by its id,
// which is renamed into place whole, and out of it again once the ledger has that id.
// After a crash a report may be sent twice, but with the same envelope, so the
// server stores it once.
type outbox struct {
	waiting, drafts string
	sent            *feed.Ledger
	log             *slog.Logger
}

const reportFile, envelopeFile = "report", "envelope.json"

// envelope is what a report is sent with.
type envelope struct {
	Name   string
	Origin flake.Origin
}

func openOutbox(dir string, log *slog.Logger) (*outbox, error) {
	sent, err := feed.OpenLedger(dir)
	if err != nil {
		return nil, err
	}
	b := &outbox{filepath.Join(dir, "outbox"), filepath.Join(dir, "drafts"), sent, log}
	if err := errors.Join(os.RemoveAll(b.drafts), os.Mkdir(b.drafts, 0o700), os.MkdirAll(b.waiting, 0o700)); err != nil {
		return nil, errors.Join(err, sent.Close())
	}
	return b, nil
}

// draft is a copy of a file, which no runner can change any more.
type draft struct{ id, dir string }

// copy makes a draft. Its id is of its content and the labels in its path. So a file is
// not new for being touched, or for a restart with other flags.
func (b *outbox) copy(file io.ReaderAt, labels flake.Origin) (d draft, err error) {
	if d.dir, err = os.MkdirTemp(b.drafts, ""); err != nil {
		return d, err
	}
	hash := sha256.New()
	fmt.Fprintf(hash, "%q %d\n", []string{labels.Run.ID, labels.Run.Commit, labels.Run.Branch, labels.Job, labels.Shard, labels.Env, labels.Component}, labels.Attempt)
	content := io.NewSectionReader(file, 0, formats.MaxUploadBytes+1) // enough for check to refuse it
	if err := writeDurably(filepath.Join(d.dir, reportFile), io.TeeReader(content, hash)); err != nil {
		d.discard()
		return d, err
	}
	d.id = fmt.Sprintf("%.16x", hash.Sum(nil))
	return d, nil
}

// check reads the report as the server will, which refuses one that is cut off.
func (d draft) check(name string) error {
	file, err := os.Open(filepath.Join(d.dir, reportFile))
	if err != nil {
		return err
	}
	defer file.Close()
	return new(formats.Batch).Read(name, file)
}

// discard does nothing once the draft has been posted. What it fails to remove goes at the next start.
func (d draft) discard() { _ = os.RemoveAll(d.dir) }

// has looks in the order in which a report moves, so it cannot miss one that is moving.
func (b *outbox) has(id string) bool {
	_, err := os.Stat(filepath.Join(b.waiting, id))
	return err == nil || b.sent.Has(id)
}

func (b *outbox) post(d draft, e envelope) error {
	text, err := json.Marshal(e)
	if err != nil {
		return err
	}
	if err := writeDurably(filepath.Join(d.dir, envelopeFile), bytes.NewReader(text)); err != nil {
		return err
	}
	return os.Rename(d.dir, filepath.Join(b.waiting, d.id))
}

func writeDurably(path string, content io.Reader) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Sync(), file.Close())
}

// deliver sends what is waiting until ctx ends. While that fails it tries less and less often.
func (b *outbox) deliver(ctx context.Context, to *client.Client, interval time.Duration) error {
	const longestPause = 30 * time.Second
	refused, logged := map[string]bool{}, ""
	for pause := interval; provider.Pause(ctx, pause) == nil; {
		ids, err := b.list()
		if err != nil {
			return err
		}
		for _, id := range slices.DeleteFunc(ids, func(id string) bool { return refused[id] }) {
			if err = b.send(ctx, to, id); isAboutTheReport(err) {
				b.log.ErrorContext(ctx, "the report was refused; it is kept, and sent again at the next start", "kept_in", filepath.Join(b.waiting, id), "error", err)
				refused[id], err = true, nil
			} else if err != nil {
				// A server's error or a dropped connection may be about this report too, so it goes last.
				_ = os.Chtimes(filepath.Join(b.waiting, id), time.Time{}, time.Now()) // or it only stays first
				break
			}
		}
		if err == nil {
			pause, logged = interval, ""
		} else if pause = min(2*pause, longestPause); err.Error() != logged && ctx.Err() == nil {
			logged = err.Error()
			b.log.WarnContext(ctx, "cannot send; reports are kept until that works", "error", err)
		}
	}
	return nil
}

// list returns the ids that wait, in the order in which they were posted or last tried.
func (b *outbox) list() ([]string, error) {
	entries, err := os.ReadDir(b.waiting)
	ids, posted := make([]string, 0, len(entries)), map[string]time.Time{}
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.IsDir() {
			ids, posted[entry.Name()] = append(ids, entry.Name()), info.ModTime()
		}
	}
	slices.SortStableFunc(ids, func(a, b string) int { return posted[a].Compare(posted[b]) })
	return ids, err
}

// isAboutTheReport tells an error that concerns one report from one that would stop any.
func isAboutTheReport(err error) bool {
	refusal, ok := errors.AsType[*client.Refusal](err)
	return errors.Is(err, flake.ErrInvalid) || errors.Is(err, flake.ErrTooLarge) ||
		ok && (refusal.Status == http.StatusConflict || refusal.Status == http.StatusUnprocessableEntity)
}

func (b *outbox) send(ctx context.Context, to *client.Client, id string) error {
	dir := filepath.Join(b.waiting, id)
	var e envelope
	text, err := os.ReadFile(filepath.Join(dir, envelopeFile))
	if err == nil {
		err = json.Unmarshal(text, &e)
	}
	if err != nil {
		return flake.Errorf(flake.ErrInvalid, "its envelope is damaged (%w): store it with `inquest ingest`, and delete its folder", err)
	}

	const timeout = 20 * time.Minute // for the largest upload on a slow line; a server may also hang
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	r, err := to.Ingest(ctx, e.Origin, []client.File{{Name: e.Name, Open: func() (io.ReadCloser, error) { return os.Open(filepath.Join(dir, reportFile)) }}})
	if err != nil {
		return err
	}
	if err := b.sent.Add(id); err != nil {
		return err
	}
	b.log.InfoContext(ctx, "stored", "file", e.Name, "run", r.Run, "tests", r.Tests, "failed", r.Failed, "duplicate", r.Duplicate)
	for _, warning := range r.Warnings {
		b.log.WarnContext(ctx, warning, "file", e.Name)
	}
	spent := draft{id, filepath.Join(b.drafts, id)}
	defer spent.discard()
	return os.Rename(dir, spent.dir)
}
