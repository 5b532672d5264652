"""Own code on the JVM is the root package of the main class, or else what lies in no well-known library."""

import re

from viewer.data.importers.jvm import names
from viewer.data.model.own_code import Clues, Code, Guess, OwnCodeRules

#: Launchers and servers are among them, so a main class in one of these says nothing of the program.
_WELL_KNOWN = re.compile(
    r"(?:org\.(?:apache|eclipse|springframework|hibernate|jboss|wildfly|glassfish|h2|hsqldb|postgresql|mariadb|sqlite"
    r"|slf4j|junit|testng|mockito|gradle|codehaus|jetbrains|openjdk|objectweb|aspectj|yaml|json|w3c|xml|xnio|jooq"
    r"|bouncycastle|flywaydb|thymeleaf|reactivestreams|graalvm|elasticsearch|bson|jsoup|joda|jruby|python|ehcache)"
    r"|com\.(?:google|fasterxml|zaxxer|mysql|mongodb|oracle|ibm|microsoft|amazonaws|squareup|intellij|typesafe|lmax"
    r"|codahale|hazelcast|esotericsoftware|rabbitmq|datastax|github\.benmanes)"
    r"|io\.(?:netty|grpc|vertx|quarkus|micronaut|micrometer|undertow|reactivex|lettuce|opentelemetry|prometheus|ktor"
    r"|dropwizard|javalin|helidon|smallrye)"
    r"|ch\.qos|net\.(?:bytebuddy|sf)|software\.amazon|it\.unimi|redis\.clients|worker\.org"
    r"|jakarta|kotlinx|reactor|akka|play|cats|zio|sbt|okhttp3|okio|retrofit2|feign|junit|javassist|oracle|picocli)\."
)
_DOMAIN = re.compile(r"com|org|net|edu|gov|dev|app|info|biz|[a-z]{2}")
_HOSTS = ("github", "gitlab", "bitbucket", "sourceforge", "sf", "co", "ac", "com", "org", "gov")
#: Those with many unrelated libraries, whose names therefore come after their own.
_PUBLISHERS = ("apache", "eclipse", "google", "fasterxml", "squareup", "codehaus", "zaxxer", "qos", "jboss", "amazon")
_USUAL_NAMES = {"com.google.common": "guava", "org.springframework": "spring"}
_LANGUAGES = ("kotlin", "scala", "clojure", "groovy")
_CLASS = re.compile(r"(?:[a-z_]\w*\.)*[A-Z][\w$]*")


def _package(code: Code) -> str:
    return (names.package_of(code.name) if code.is_type else code.module) or ""


def _root(package: str) -> str:
    """Return `com.acme` for `com.acme.shop.web`, and `shop` for `shop.web`."""
    parts = package.split(".")
    if not _DOMAIN.fullmatch(parts[0]):
        return parts[0]
    is_hosted = len(parts) > 1 and parts[1] in _HOSTS
    return ".".join(parts[:3] if is_hosted else parts[:2])


def _is_standard(code: Code) -> bool:
    # A frame of the JVM's own C++ has no class.
    return names.is_library(code.name) or not (code.is_type or "." in code.name or code.name.startswith("("))


def _is_well_known(code: Code) -> bool:
    return _is_standard(code) or bool(_WELL_KNOWN.match(code.name))


def _main_packages(clues: Clues) -> set[str]:
    """Return the packages of the classes with a `main` that ran, but for launchers and servers."""
    mains = [code.name.removesuffix(".main") for code in clues.procedures if code.name.endswith(".main")]
    # Without a command line the program is named after its file, which may look like a class.
    if "." in clues.program and _CLASS.fullmatch(clues.program):
        mains.append(clues.program)
    return {names.package_of(name) or "" for name in mains if not _is_well_known(Code(name, is_type=True))}


def _guess(clues: Clues) -> Guess:
    roots = {_root(package) for package in _main_packages(clues)}
    if not roots:
        return Guess(lambda code: not _is_well_known(code), "what lies in no well-known library")

    def is_own(code: Code) -> bool:
        root = _root(_package(code))
        # A main class without a package has no root. Published libraries are named after a domain.
        return not _is_well_known(code) and (root in roots or ("" in roots and "." not in root))

    return Guess(is_own, " and ".join(f"package {root}" if root else "the unnamed package" for root in sorted(roots)))


def _prefix(code: Code) -> str:
    """Return the package that holds a whole library: `org.eclipse.jetty`, or `org.h2`."""
    package = _package(code)
    root = _root(package)
    if root.rpartition(".")[2] in _PUBLISHERS:
        return ".".join(package.split(".")[: root.count(".") + 2])
    return root or code.name.partition(".")[0]


def _library_name(code: Code) -> str:
    prefix = _prefix(code)
    if _is_standard(code) and prefix not in _LANGUAGES:
        return "jdk"
    return _USUAL_NAMES.get(prefix) or prefix.rpartition(".")[2]


RULES = OwnCodeRules(guess=_guess, is_standard=_is_standard, library_name=_library_name, prefix=_prefix)
