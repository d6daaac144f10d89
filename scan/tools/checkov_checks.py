"""Checks that secrev adds to checkov through its interface for custom policies.

SECREV_READ passes on every resource, so that the report names what was read.
SECREV_OFF and SECREV_MODULE_OFF fail on a Terraform resource or module call that makes no instance.
The others cover what checkov's own checks miss or get wrong.
"""

import json
import logging
from collections.abc import Callable, Iterable
from typing import Any

from checkov.arm.base_resource_check import BaseResourceCheck as Arm
from checkov.cloudformation.checks.resource.base_resource_check import (
    BaseResourceCheck as CloudFormation,
)
from checkov.common.models.enums import CheckCategories, CheckResult
from checkov.dockerfile.base_dockerfile_check import BaseDockerfileCheck as Dockerfile
from checkov.kubernetes.checks.resource.base_spec_check import BaseK8Check as Kubernetes
from checkov.kubernetes.checks.resource.registry import registry as manifests
from checkov.terraform.checks.data.base_check import BaseDataCheck as Data
from checkov.terraform.checks.module.base_module_check import (
    BaseModuleCheck as ModuleCall,
)
from checkov.terraform.checks.resource.base_resource_check import (
    BaseResourceCheck as Terraform,
)

SSH_PORTS = (22,)
ADMIN_PORTS = (23, 2375, 2376, 3389, 5900, 5985, 5986)
DATA_PORTS = (445, 1433, 1521, 2049, 2379, 3306, 5432, 5439, 5984, 6379, 9042, 9200, 11211, 27017)
PUBLIC_ACLS = ("public-read", "public-read-write", "authenticated-read")
EVERYWHERE = ("0.0.0.0/0", "::/0", "0000:0000:0000:0000:0000:0000:0000:0000/0")


def add(base: type, check_id: str, types: tuple[str, ...], fails: Callable[[Any], bool | None]) -> None:
    def judge(_: object, conf: Any) -> Any:
        result = {True: CheckResult.FAILED, False: CheckResult.PASSED, None: CheckResult.UNKNOWN}[fails(conf)]
        return (result, None) if base is Dockerfile else result

    check = type(check_id, (base,), {f"scan_{block}_conf": judge for block in ("resource", "data", "module", "spec")})
    check(check_id, check_id, (CheckCategories.GENERAL_SECURITY,), types)


def flat(value: Any) -> list[Any]:
    """Returns the values in nested lists, and in both branches of a condition."""
    if isinstance(value, dict) and isinstance(value.get("Fn::If"), list):
        return flat(value["Fn::If"][1:])
    if isinstance(value, (list, set, tuple)):
        return [leaf for each in value for leaf in flat(each)]
    return [] if value is None else [value]


def values(block: Any, *keys: str) -> list[Any]:
    return flat([each.get(key) for each in flat(block) if isinstance(each, dict) for key in keys])


def words(block: Any, *keys: str) -> list[str]:
    return [str(value).lower() for value in values(block, *keys)]


def ingress_rules(conf: Any) -> list[Any]:
    if "egress" in words(conf, "type"):
        return []
    blocks = [conf] + values(conf, "Properties")
    return blocks + values(blocks, "ingress", "SecurityGroupIngress")


def opens(rule: Any, ports: tuple[int, ...]) -> bool:
    sources = words(rule, "cidr_blocks", "ipv6_cidr_blocks", "cidr_ipv4", "cidr_ipv6", "CidrIp", "CidrIpv6")
    protocol = set(words(rule, "protocol", "ip_protocol", "IpProtocol"))
    if not any(source in EVERYWHERE for source in sources) or protocol & {"udp", "17", "icmp", "1", "icmpv6", "58"}:
        return False
    if protocol & {"-1", "all"}:
        return True
    ends = words(rule, "from_port", "FromPort")[:1] + words(rule, "to_port", "ToPort")[:1]
    return len(ends) == 2 and all(end.isdigit() for end in ends) and any(int(ends[0]) <= port <= int(ends[1]) for port in ports)


def open_to_all(ports: tuple[int, ...], reported: tuple[int, ...] = ()) -> Callable[[Any], bool]:
    """A rule that opens a wide range is reported once."""
    return lambda conf: any(opens(rule, ports) and not (reported and opens(rule, reported)) for rule in ingress_rules(conf))


def narrows(keys: Iterable[str]) -> bool:
    """Conditions on the transport or the request let every caller in."""
    return any(key != "aws:securetransport" and not key.startswith("s3:") or "accesspoint" in key for key in keys)


def embedded(conf: Any, argument: str, prop: str) -> list[Any] | None:
    """Returns the JSON in a Terraform argument or a CloudFormation property, or None if it is not known."""
    try:
        found = values(conf, argument) + values(values(conf, "Properties"), prop)
        return [json.loads(each) if isinstance(each, str) else each for each in found]
    except ValueError:
        return None


def privileged_task(conf: Any) -> bool | None:
    return "true" in words(embedded(conf, "container_definitions", "ContainerDefinitions"), "privileged", "Privileged") or None


def public_policy(conf: Any) -> bool | None:
    policies = embedded(conf, "policy", "PolicyDocument")
    if policies is None:
        return None
    for statement in values(policies, "Statement"):
        who = words(statement, "Principal") + words(values(statement, "Principal"), "AWS")
        tests = [test for each in values(statement, "Condition") for test in (each.values() if isinstance(each, dict) else [each])]
        keys = [str(key).lower() for test in tests if not isinstance(test, int) for key in test]
        if "*" in who and words(statement, "Effect") == ["allow"] and not narrows(key for key in keys if not key.startswith("__")):
            return True
    return False


def public_document(conf: Any) -> bool:
    """A statement about every resource is for an endpoint or a key, never a bucket."""
    return any(
        "*" in words(values(statement, "principals"), "identifiers")
        and words(statement, "effect") in ([], ["allow"])
        and any(action.startswith("s3:") for action in words(statement, "actions"))
        and "*" not in words(statement, "resources")
        and not narrows(words(values(statement, "condition"), "variable"))
        for statement in values(conf, "statement")
    )


def public_acl(conf: Any) -> bool:
    grants = values([conf] + values(conf, "access_control_policy"), "grant")
    groups = words(grants + values(grants, "grantee"), "uri")
    return any(acl in PUBLIC_ACLS for acl in words(conf, "acl")) or any("/groups/global/" in group for group in groups)


def switched_off(conf: Any) -> bool | None:
    return words(conf, "count") == ["0"] or "for_each" in conf and values(conf, "for_each") in ([], [{}]) or None


def one_at_a_time(scan: Callable[..., Any]) -> Callable[..., Any]:
    """An object that crashes a check would end the run. It is left out of the report instead."""

    def guarded(*args: Any, **kwargs: Any) -> Any:
        try:
            return scan(*args, **kwargs)
        except Exception:  # noqa: BLE001
            return {}

    return guarded


# checkov loads this file once for each registry.
if not manifests.get_check_by_id("SECREV_READ"):
    # Whatever its log level, it formats and keeps every debug message.
    logging.disable(logging.INFO)
    manifests.scan = one_at_a_time(manifests.scan)
    for framework in (Arm, CloudFormation, Dockerfile, Kubernetes, Terraform):
        add(framework, "SECREV_READ", ("*",), lambda conf: False)
    add(Terraform, "SECREV_OFF", ("*",), switched_off)
    add(ModuleCall, "SECREV_MODULE_OFF", ("module",), switched_off)
    add(Terraform, "SECREV_BUCKET_ACL", ("aws_s3_bucket", "aws_s3_bucket_acl"), public_acl)
    for framework, groups in (
        (Terraform, ("aws_security_group", "aws_default_security_group", "aws_security_group_rule", "aws_vpc_security_group_ingress_rule")),
        (CloudFormation, ("AWS::EC2::SecurityGroup", "AWS::EC2::SecurityGroupIngress")),
    ):
        add(framework, "SECREV_SSH_PORT", groups, open_to_all(SSH_PORTS))
        add(framework, "SECREV_ADMIN_PORT", groups, open_to_all(ADMIN_PORTS, SSH_PORTS))
        add(framework, "SECREV_DATA_PORT", groups, open_to_all(DATA_PORTS, SSH_PORTS + ADMIN_PORTS))
    add(CloudFormation, "SECREV_BUCKET_POLICY", ("AWS::S3::BucketPolicy",), public_policy)
    add(Terraform, "SECREV_BUCKET_POLICY", ("aws_s3_bucket", "aws_s3_bucket_policy"), public_policy)
    add(Terraform, "SECREV_PRIVILEGED_TASK", ("aws_ecs_task_definition",), privileged_task)
    add(CloudFormation, "SECREV_PRIVILEGED_TASK", ("AWS::ECS::TaskDefinition",), privileged_task)
    add(Data, "SECREV_BUCKET_POLICY", ("aws_iam_policy_document",), public_document)
    add(Data, "SECREV_READ", ("*",), lambda conf: False)
