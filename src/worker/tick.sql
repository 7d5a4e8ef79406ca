-- A procedure cannot commit under SECURITY DEFINER, so each step switches to the extension's owner itself.
CREATE PROCEDURE epicenter.tick()
LANGUAGE c AS 'MODULE_PATHNAME', 'epicenter_tick';
COMMENT ON PROCEDURE epicenter.tick IS
    'Does all the background work that is due. Schedule it each minute where the library is not preloaded.';

