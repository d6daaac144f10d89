package watch

import (
	"context"
	"crypto/rand"
	"testing"
	"time"

	"secrev/app/queue"
	"secrev/app/store"
	"secrev/mirror"
)

func TestOnlyAFirstCloneWithoutAPushLeavesTheLaneOfPushes(t *testing.T) {
	f := watching(t, 1)
	f.visitAll(0)
	for _, c := range []struct {
		what      string
		repo      int64
		ref, want string
	}{
		{"a new repository", 7, "", queue.Clone},
		{"its first push", 7, "refs/heads/main", queue.Push},
		{"an event that comes after that push", 7, "", queue.Push},
		{"an event in a scanned repository", targetID(f.Targets[0]), "", queue.Push},
	} {
		_, err := f.Hint(t.Context(), store.Hint{Delivery: rand.Text(), Repo: c.repo, Ref: c.ref})
		f.must(err)
		var lane string
		f.must(f.Store.DB().QueryRow(`SELECT lane FROM work WHERE kind = $1 AND subject = $2`, kindSync, c.repo).Scan(&lane))
		if lane != c.want {
			t.Errorf("%s went to the lane %s, want %s", c.what, lane, c.want)
		}
	}
}

// Until it is looked up, its delivery makes every verdict INCOMPLETE, and in time sets off an alert.
func TestANewRepositoryWaitsForNoHistory(t *testing.T) {
	f := watching(t, 0)
	ctx, stop := context.WithCancel(t.Context())
	synced := make(chan int64, 1)
	f.Queue.Handle(kindSync, func(_ context.Context, id int64) (queue.Next, error) {
		synced <- id
		return queue.Next{}, nil
	})
	for _, kind := range []string{kindBacklog, kindChores, kindAdvisories, kindNight, kindRefs} {
		f.Queue.Handle(kind, func(ctx context.Context, _ int64) (queue.Next, error) {
			<-ctx.Done()
			return queue.Next{}, nil
		})
	}
	f.later(0, func(tx *store.Tx) {
		for id := range int64(mirror.Cores + 3) {
			f.Queue.Wake(tx, store.Task{Kind: kindBacklog, Subject: 100 + id}, queue.Bulk)
		}
	})
	_, err := f.Hint(ctx, store.Hint{Delivery: rand.Text(), Event: "repository", Action: "created", Repo: 7})
	f.must(err)
	ended := make(chan error)
	go func() { ended <- f.Queue.Run(ctx) }()
	select {
	case <-synced:
	case <-time.After(time.Minute):
		t.Error("the new repository still waits behind the histories")
	}
	stop()
	f.must(<-ended)
}
