# From the root of a clone: docker build -f deploy/Dockerfile -t secrev .
FROM golang:1.27-trixie AS build
COPY deploy/install-scanners /usr/local/bin/
RUN install-scanners /opt/secrev gitleaks
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
RUN make build VERSION="$VERSION" \
 && go run ./internal/dist/notices "$(go env GOOS)-$(go env GOARCH)" ./cmd/secrevd >bin/secrevd.txt

# Under Python 3.15, pip would have to compile two of checkov's libraries.
FROM python:3.14-slim-trixie
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates git openssh-client tzdata \
 && rm -rf /var/lib/apt/lists/* \
 && groupadd --gid 10001 secrev \
 && useradd --uid 10001 --gid secrev --home-dir /etc/secrev --no-create-home --shell /usr/sbin/nologin secrev \
 && install -d /etc/secrev \
 && install -d -o secrev -g secrev -m 700 /var/lib/secrev
COPY --from=build /opt/secrev /opt/secrev
COPY deploy/install-scanners /usr/local/bin/
# pip-audit and npm are the companion's: the App has its own scanner for dependencies.
RUN PIP_NO_CACHE_DIR=1 install-scanners /opt/secrev semgrep checkov cfn-lint zizmor
COPY --from=build /src/bin/secrevd /usr/local/bin/
COPY --from=build /src/bin/secrevd.txt /usr/share/doc/secrev/notices/
ENV HOME=/etc/secrev SECREV_DATA_DIR=/var/lib/secrev SECREV_TOOLS_DIR=/opt/secrev/bin SECREV_LISTEN=0.0.0.0:8080
USER 10001:10001
VOLUME /var/lib/secrev
EXPOSE 8080
HEALTHCHECK --start-period=1m CMD ["python3", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8080); c.request('GET', '/readyz'); assert c.getresponse().status == 200"]
ENTRYPOINT ["secrevd"]
CMD ["serve"]
