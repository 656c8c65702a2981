package web

import "context"

func quarantine(ctx context.Context, v *visit) error {
	list, err := v.client.Quarantine(ctx)
	if err != nil {
		return err
	}
	return v.show(sheet{Title: "Quarantine"}, "quarantine", list)
}

func reviews(ctx context.Context, v *visit) error {
	list, err := v.client.Reviews(ctx, v.query.Has("ended"), v.cursor(), pageLength)
	if err != nil {
		return err
	}
	return v.show(sheet{Title: "Review queue"}, "reviews", list)
}

func showAudit(ctx context.Context, v *visit) error {
	read := v.client.Audit
	if v.query.Has("org") {
		read = v.client.OrgAudit
	}
	log, err := read(ctx, v.cursor(), pageLength)
	if err != nil {
		return err
	}
	return v.show(sheet{Title: "Audit log"}, "audit", log)
}
