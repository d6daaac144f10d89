package app

import "secrev/app/board"

// Board returns a new Board on the App's store. Pages and metrics should share one.
func (a *App) Board() *board.Board {
	return &board.Board{Store: a.store, Watcher: a.watcher, Scanners: a.settings.Gate.Scanners, Serving: a.settings.Serving}
}
