package decide

// These are the parts of SARIF that a log has for each finding. Maps would cost several times as much.

type sarifMessage struct {
	Text string `json:"text"`
}

type sarifRule struct {
	Full       sarifMessage `json:"fullDescription"`
	Help       sarifMessage `json:"help"`
	ID         string       `json:"id"`
	Properties struct {
		Score string   `json:"security-severity,omitempty"`
		Tags  []string `json:"tags"`
	} `json:"properties"`
	Short sarifMessage `json:"shortDescription"`
}

type sarifResult struct {
	Baseline     string `json:"baselineState,omitempty"`
	Fingerprints struct {
		ID string `json:"secrev/v1"`
	} `json:"fingerprints"`
	Level     string           `json:"level"`
	Locations [1]sarifLocation `json:"locations"`
	Message   sarifMessage     `json:"message"`
	Partial   struct {
		Line string `json:"primaryLocationLineHash"`
	} `json:"partialFingerprints"`
	Properties   sarifProperties `json:"properties"`
	RuleID       string          `json:"ruleId"`
	RuleIndex    int             `json:"ruleIndex"`
	Suppressions []object        `json:"suppressions,omitempty"`
}

type sarifLocation struct {
	Physical struct {
		Artifact struct {
			URI string `json:"uri"`
		} `json:"artifactLocation"`
		Region *sarifRegion `json:"region,omitempty"`
	} `json:"physicalLocation"`
}

type sarifRegion struct {
	Snippet   sarifMessage `json:"snippet"`
	StartLine int          `json:"startLine"`
}

type sarifProperties struct {
	Blocking bool     `json:"blocking"`
	Commit   string   `json:"commit"`
	Evidence Evidence `json:"evidence"`
	ID       string   `json:"id"`
	Severity Severity `json:"severity"`
	Status   Status   `json:"status"`
}
