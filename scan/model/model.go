// Package model sends one request to a model, and says what it cost. It never
// retries: each attempt must be reserved in a ledger first.
package model

import (
	"context"
	"encoding/json"
	"fmt"
	"time"
)

// Money counts millionths of a US dollar.
type Money int64

// USD is one dollar.
const USD Money = 1_000_000

func (m Money) String() string {
	if 0 < m && m < USD/100 {
		return fmt.Sprintf("$%.4f", float64(m)/float64(USD))
	}
	return fmt.Sprintf("$%.2f", float64(m)/float64(USD))
}

// A Provider is one model behind one API. It is safe for concurrent use.
type Provider interface {
	// Name is as in SECREV_MODEL: anthropic/ID.
	Name() string
	// Price is what its tokens cost.
	Price() Price
	// WorstCase is the most that one Send of the request can cost.
	WorstCase(Request) Money
	// Send makes one attempt. Its error is an *Error, or that of ctx.
	Send(context.Context, Request) (Reply, error)
}

// A Price is that of a million tokens.
type Price struct{ In, Out Money }

// A Request is a conversation so far. What comes first in it should be what
// several requests share, since providers cache by prefix.
type Request struct {
	System    string
	Tools     []Tool
	Messages  []Message
	MaxTokens int
}

// A Tool is something that the model may ask our process to do.
type Tool struct {
	Name, Description string
	// Schema is the JSON Schema of its input, an object.
	Schema json.RawMessage
}

// A Message is one turn. Ours has Results, then Text; the model's has Text and Calls.
type Message struct {
	FromModel bool `json:"from_model,omitempty"`
	// Shared is sent before Text, and ends a prefix that other requests have too.
	Shared  string   `json:"shared,omitempty"`
	Text    string   `json:"text,omitempty"`
	Calls   []Call   `json:"calls,omitempty"`
	Results []Result `json:"results,omitempty"`
	// Opaque is what the provider needs sent back with this turn, such as signed thinking.
	Opaque json.RawMessage `json:"opaque,omitempty"`
}

// A Call asks for a tool. Input is as the model wrote it, and may not be JSON.
type Call struct {
	ID    string `json:"id"`
	Name  string `json:"name"`
	Input string `json:"input"`
}

// A Result answers the Call with its ID.
type Result struct {
	ID     string `json:"id"`
	Text   string `json:"text"`
	Failed bool   `json:"failed,omitempty"`
}

// Stop says why a reply ended.
type Stop string

// Only a Done reply is whole. It may hold calls.
const (
	Done      Stop = "done"
	Truncated Stop = "truncated"
	Refused   Stop = "refused"
)

// A Reply is the model's turn.
type Reply struct {
	Message
	Stop Stop `json:"stop"`
	// In counts every token that was sent, cached or not.
	In  int `json:"in"`
	Out int `json:"out"`
	// Cost is the request's worst case if the provider did not say what it used.
	Cost Money `json:"cost"`
}

// Fault is the class of a failed attempt.
type Fault string

// Only Passing is worth another attempt. Denied and SpendLimit hold for every request.
const (
	Passing    Fault = "passing"     // overloaded, rate limited, timed out, cut off or garbled
	TooLarge   Fault = "too large"   // past the model's context
	Rejected   Fault = "rejected"    // anything else about this request
	Denied     Fault = "denied"      // the credential, the model's name or the program
	SpendLimit Fault = "spend limit" // the provider's own
)

// An Error is a failed attempt. Its text holds no credential.
type Error struct {
	Fault Fault
	Text  string
	// RetryAfter is the wait that the provider asks for, or 0.
	RetryAfter time.Duration
	// Unbilled is set if it is certain that the attempt cost nothing.
	Unbilled bool
}

func (e *Error) Error() string { return string(e.Fault) + ": " + e.Text }
