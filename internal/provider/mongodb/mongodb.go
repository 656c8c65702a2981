// Package mongodb exports investigations. It never reads, so its user needs only
// the rights to insert and update.
package mongodb

import (
	"cmp"
	"context"
	"strings"
	"time"

	"go.mongodb.org/mongo-driver/v2/bson"
	"go.mongodb.org/mongo-driver/v2/mongo"
	"go.mongodb.org/mongo-driver/v2/mongo/options"

	"github.com/inquest-ci/inquest/internal/flake"
	"github.com/inquest-ci/inquest/internal/wire/investigation"
)

// Archive is the database that a URL names, or else the one called inquest.
type Archive struct{ url, database string }

// New returns an archive. It calls nothing.
func New(url string) (*Archive, error) {
	scheme, rest, _ := strings.Cut(url, "://")
	if scheme != "mongodb" && scheme != "mongodb+srv" {
		return nil, flake.Errorf(flake.ErrInvalid, "INQUEST_MONGODB_URL is no such URL: write it like mongodb://user:password@host/database")
	}
	rest, _, _ = strings.Cut(rest, "?")
	_, database, _ := strings.Cut(rest[strings.LastIndexByte(rest, '@')+1:], "/")
	return &Archive{url, cmp.Or(database, "inquest")}, nil
}

// Send writes each document under an id of its own, so a repeat replaces it with itself.
// An investigation's verdicts are there before it is.
func (a *Archive) Send(ctx context.Context, all []investigation.Archived) error {
	var verdicts, investigations []mongo.WriteModel
	for _, inv := range all {
		investigations = append(investigations, upsert(inv, inv.Org, inv.Project, inv.ID))
		for _, v := range inv.Verdicts {
			verdicts = append(verdicts, upsert(v, inv.Org, inv.Project, inv.ID, v.Test))
		}
	}
	client, err := mongo.Connect(options.Client().SetTimeout(time.Minute).SetServerSelectionTimeout(10 * time.Second).ApplyURI(a.url).
		SetBSONOptions(&options.BSONOptions{UseJSONStructTags: true, NilSliceAsEmpty: true}))
	if err != nil { // it may quote the password
		return flake.Errorf(flake.ErrUnavailable, "INQUEST_MONGODB_URL cannot be used: check its host and options, and percent-encode its password")
	}
	defer client.Disconnect(ctx) //nolint:errcheck // each write has been acknowledged
	if err = a.write(ctx, client, "verdicts", verdicts); err == nil {
		err = a.write(ctx, client, "investigations", investigations)
	}
	return err
}

func upsert(document any, id ...string) mongo.WriteModel {
	return mongo.NewReplaceOneModel().SetFilter(bson.D{{Key: "_id", Value: strings.Join(id, "/")}}).SetReplacement(document).SetUpsert(true)
}

func (a *Archive) write(ctx context.Context, client *mongo.Client, collection string, writes []mongo.WriteModel) error {
	if len(writes) == 0 {
		return nil
	}
	if _, err := client.Database(a.database).Collection(collection).BulkWrite(ctx, writes, options.BulkWrite().SetOrdered(false)); err != nil {
		return flake.Errorf(flake.ErrUnavailable, "MongoDB did not take the %s (%.300s): they will be sent again", collection, err.Error())
	}
	return nil
}
