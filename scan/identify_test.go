package scan

import (
	"testing"

	"secrev/internal/gittest"
)

func TestIdentifyGoesByContent(t *testing.T) {
	const (
		pod   = "apiVersion: v1\nkind: Pod\nmetadata:\n  name: web\n"
		stack = "Resources:\n  Data:\n    Type: AWS::S3::Bucket\n"
	)
	cases := map[string]struct {
		text string
		want Kinds
	}{
		"pod.yaml":          {pod, Kubernetes},
		"second.yml":        {"# first\n---\nnote: x\n---\n" + pod, Kubernetes},
		"indented.yaml":     {"  apiVersion: v1\n  kind: Pod\n", Kubernetes},
		"flow.yaml":         {"# note\n---\n{\n  apiVersion: \"v1\",\n  kind: \"Pod\",\n}\n", Kubernetes},
		"marked.yaml":       {"--- {apiVersion: v1, kind: Pod}\n", Kubernetes},
		"shifted.yaml":      {"  note: x\n---\n" + pod, Kubernetes},
		"after-flow.yaml":   {"{}\n---\n" + pod, Kubernetes},
		"pod.json":          {`{"kind":"Pod","apiVersion":"v1","note":"{{ \ud83d\ude00 }}"}`, Kubernetes},
		"broken-pod.yaml":   {pod + "spec: [\n", Kubernetes},
		"comment.yaml":      {"# {{ .Values.x }}\n" + pod, Kubernetes},
		"quoted.yaml":       {pod + "data:\n  a: '{{ .Values.x }}'\n  b: |\n    {{ range .Alerts }}\n", Kubernetes},
		"helm-value.yaml":   {pod + "  namespace: {{ .Release.Namespace }}\n", OtherInfrastructure},
		"helm-block.yaml":   {"{{- if .Values.on }}\n" + pod + "{{- end }}\n", OtherInfrastructure},
		"jinja-pod.yaml":    {pod + "{% if x %}\nspec: {}\n{% endif %}\n", OtherInfrastructure},
		"envsubst.yaml":     {pod + "${EXTRA}\nspec: {}\n", OtherInfrastructure},
		"nested.yaml":       {"objects:\n  - apiVersion: v1\n    kind: Pod\n", 0},
		"nested.json":       {`{"example":{"apiVersion":"v1","kind":"Pod"}}`, 0},
		"stack.yaml":        {stack, CloudFormation},
		"stack.template":    {`{"Resources":{"Data":{"Type":"AWS::S3::Bucket"}}}`, CloudFormation},
		"folded.yaml":       {"Resources:\n  Data:\n    Type: >- # kind\n      AWS::S3::Bucket\n", CloudFormation},
		"registry.yaml":     {"Resources:\n  Db:\n    Type: MongoDB::Atlas::Cluster\n", CloudFormation},
		"broken-stack.yaml": {stack + "    Name: '{{resolve:ssm:x}}'\n   Bad: [\n", CloudFormation},
		"jinja-stack.yaml":  {"{% for x in y %}\n" + stack + "{% endfor %}\n", OtherInfrastructure},
		"locale.yaml":       {"Resources:\n  Type: Book\n", 0},
		"deploy.json":       {`{"$schema":"https://example.com/deploymentTemplate.json#"}`, Azure},
		"parameters.json":   {`{"$schema":"https://example.com/deploymentParameters.json#"}`, 0},
		"Dockerfile.prod":   {"ARG V\nFROM alpine\n", Dockerfile},
		"dockerfile-notes":  {"Nothing to build.\n", 0},
		"ci/action.yml":     {"runs:\n  using: composite\n", Workflow},
		"rules/action.yml":  {"action: allow\n", 0},
		"bin/manage":        {"#!/usr/bin/env python3\n", Python},
		"bin/serve":         {"#!/usr/bin/env node\n", JavaScript},
		"bin/setup":         {"#!/bin/sh\n", OtherSource},
		"LICENSE":           {"python\n", 0},
	}
	r, written := gittest.New(t), files{}
	for name, c := range cases {
		written[name] = c.text
	}
	r.Commit("add", written)
	tips, err := tipsOf(t.Context(), snapshot(t, r, "folder"))
	check(t, err)
	for name, c := range cases {
		if got := tips[0].kinds[name]; got != File|c.want {
			t.Errorf("%s has kinds %b, want %b", name, got, File|c.want)
		}
	}
}
