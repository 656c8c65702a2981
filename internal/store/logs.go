package store

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/logic/signature"
)

// recoverLogs gives a failure that release 1.0 stored with only an exit code the log
// that its report has, if that is still kept. Bazel writes the log beside the test.
func (t *tx) recoverLogs(ctx context.Context) error {
	var id int64
	var message, output string
	var bare []int64
	err := each(ctx, t, `SELECT id, message, output FROM failure_texts WHERE project_id = $1 AND NOT parted`,
		[]any{t.project}, []any{&id, t.store.keys.text(&message), t.store.keys.text(&output)},
		func() error {
			if output == "" && strings.ContainsAny(message, "0123456789") && signature.SaysNothing(message) {
				bare = append(bare, id)
			}
			return nil
		})
	if err != nil {
		return err
	}

	byUpload := map[int64][]storedAttempt{}
	var a storedAttempt
	err = eachIn(ctx, t, `
		SELECT a.upload_id, a.test_id, a.position, t.suite, t.name FROM attempts a JOIN tests t ON t.project_id = a.project_id AND t.id = a.test_id
		WHERE a.project_id = $1 AND a.text_id IN`, bare, []any{t.project}, []any{&id, &a.test, &a.position, &a.of.Suite, &a.of.Name},
		func() error { byUpload[id] = append(byUpload[id], a); return nil })
	w := newFailureWriter(t, nil)
	for _, upload := range slices.Sorted(maps.Keys(byUpload)) {
		if err == nil {
			err = w.replaceTexts(ctx, upload, byUpload[upload])
		}
	}
	return err
}

type storedAttempt struct {
	test     int64
	position int
	of       flake.Result
}

// replaceTexts reads some attempts of an upload again from its reports.
func (w *failureWriter) replaceTexts(ctx context.Context, upload int64, attempts []storedAttempt) error {
	u, err := w.store.readAgain(ctx, w, w.project, upload)
	for _, a := range attempts {
		i, found := slices.BinarySearchFunc(u.Results, a.of, flake.CompareResults)
		if err != nil || !found || a.position >= len(u.Results[i].Attempts) || u.Results[i].Attempts[a.position].Output == "" {
			continue
		}
		var text int64
		if text, err = w.textID(ctx, u.Results[i].Attempts[a.position]); err == nil {
			err = w.texts.flush(ctx)
		}
		if err == nil {
			_, err = w.ExecContext(ctx, `UPDATE attempts SET text_id = $5 WHERE project_id = $1 AND test_id = $2 AND upload_id = $3 AND position = $4`,
				w.project, a.test, upload, a.position, text)
		}
	}
	return err
}
