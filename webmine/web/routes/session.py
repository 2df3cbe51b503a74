"""Trade the token for a cookie, so that a browser's links and frames work too."""

from fastapi import APIRouter, HTTPException, Request, Response

from webmine.scheduling.reports import ApiModel
from webmine.web.responses import RequestBody
from webmine.web.routes.dependencies import AccessDep

router = APIRouter(tags=["Session"])


class SignInRequest(RequestBody):
    """The server's token."""

    token: str


class SessionResponse(ApiModel):
    """How the server is reached."""

    needs_token: bool


@router.post("/session", status_code=204)
def sign_in(login: SignInRequest, access: AccessDep, request: Request, response: Response) -> None:
    """Set a cookie that stands for the token until the browser closes."""
    if not access.is_token(login.token.strip()):
        raise HTTPException(403, "that is not the token")
    is_secure = request.headers.get("origin", "").startswith("https:")
    response.set_cookie(
        access.cookie_name, access.session, httponly=True, samesite="strict", secure=is_secure
    )


@router.get("/session")
def describe_session(access: AccessDep) -> SessionResponse:
    """Whether this server asks for a token."""
    return SessionResponse(needs_token=access.token is not None)


@router.delete("/session", status_code=204)
def sign_out(access: AccessDep, response: Response) -> None:
    """Take the cookie away."""
    response.delete_cookie(access.cookie_name, httponly=True, samesite="strict")
