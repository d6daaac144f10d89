package tools

import (
	"strings"
	"testing"

	"secrev/mirror"
)

func TestOnlyAPathThatSaysSoLowersAFlaw(t *testing.T) {
	for lowered, names := range map[bool]string{
		true: `tests/a.py app/test_a.py app/tests.py conftest.py a_test.go a.test.ts a.spec.js a.e2e-spec.ts ATest.java ATests.cs example.py a.min.js
			vendor/a.go src/test/java/A.java examples/web/src/main/java/A.java test/envs/prod/main.tf`,
		false: `src/main/java/com/example/demo/A.java api/src/main/java/org/acme/samples/A.java src/main/java/TestResultController.java
			lab/sample_views.py blood_sample.py testbed.py api_spec.py Latest.java readme_renderer.py
			infra/envs/test/main.tf environments/demo/main.tf k8s/overlays/testing/pod.yaml`,
	} {
		for name := range strings.FieldsSeq(names) {
			same(t, name, asideOf(&file{item: mirror.Item{Path: name}}) != "", lowered)
		}
	}
}
