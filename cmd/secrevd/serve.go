package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"runtime"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"secrev/app"
	"secrev/app/github"
	"secrev/cmd/internal/cli"
	"secrev/handlers"
	"secrev/mirror"
)

func serveCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "serve",
		Short: "Run the App: take webhooks or poll, scan, and alarm",
		Long:  "Run the App. Settings come from the environment, then from ~/secrev.env; docs/settings.md lists them.",
		Args:  cobra.NoArgs,
		RunE:  func(cmd *cobra.Command, _ []string) error { return serve(cmd.Context()) },
	}
}

func serve(ctx context.Context) (err error) {
	settings, err := loadSettings()
	if err != nil {
		return err
	}
	// Go has no priorities: while scans fill all of its threads, a reply waits 10 ms or more at each step.
	runtime.GOMAXPROCS(2*mirror.Cores + 2)
	service, err := app.Open(ctx, settings, os.Stderr)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, service.Close()) }()
	listener, err := net.Listen("tcp", settings.Listen)
	if err != nil {
		return fmt.Errorf("SECREV_LISTEN: %w; choose another port, such as 127.0.0.1:8081", err)
	}
	service.Log.Info("listening", "address", listener.Addr().String(), "version", cli.Version, "data", settings.DataDir)

	baseURL := cmp.Or(settings.PublicURL, localURL(listener))
	var setup *handlers.Setup
	if settings.GitHub == nil && len(settings.Targets) == 0 && settings.Database == "" {
		setup = handlers.NewSetup(handlers.SetupOptions{
			BaseURL: baseURL, PublicURL: settings.PublicURL,
			ServerURL: settings.ServerURL, APIURL: settings.APIURL, Org: settings.Org,
			Save: func(c github.Credentials) error { return service.Adopt(ctx, c) },
		})
		fmt.Fprintf(os.Stderr, "\nThere is no GitHub App yet. Create it with this one-time link:\n\n    %s\n\n"+
			"Or try secrev with no account: start it with the setting TARGETS=/path/to/repo\n\n", setup.Link())
	}
	routes, err := newRoutes(ctx, service, setup, baseURL)
	if err != nil {
		return err
	}
	server := &http.Server{
		Handler:           routes,
		ErrorLog:          slog.NewLogLogger(service.Log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 30 * time.Second, IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 64 << 10,
	}

	if settings.Role == app.Worker {
		server.Handler = handlers.ForWorker(server.Handler)
	} else if err := announceDashboard(ctx, service, baseURL); err != nil {
		return err
	}

	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return service.Run(running) })
	group.Go(func() error { return server.Serve(listener) })
	group.Go(func() error {
		<-running.Done()
		grace, cancel := context.WithTimeout(context.WithoutCancel(ctx), 10*time.Second)
		defer cancel()
		return server.Shutdown(grace)
	})
	if err := group.Wait(); ctx.Err() == nil {
		return err
	}
	service.Log.Info("stopped")
	return nil
}

// localURL is where a browser on this machine finds the listener.
func localURL(listener net.Listener) string {
	address := *listener.Addr().(*net.TCPAddr)
	if address.IP.IsUnspecified() {
		address.IP = net.IPv4(127, 0, 0, 1)
	}
	return "http://" + address.String()
}
